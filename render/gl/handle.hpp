// Owns the name of an OpenGL object. The context that made it must be current when it dies.
#pragma once

#include <utility>

namespace midview::gl {

enum class Kind { texture, framebuffer, buffer, vertex_array, shader, program, query };

/// How many objects all handles own, in every context.
int live_objects();

/// For Handle.
void count_new_object();
void destroy(Kind kind, unsigned name);

template <Kind kKind>
class Handle {
public:
    Handle() = default;
    explicit Handle(unsigned name) : name_(name) {
        if (name_ != 0) count_new_object();
    }
    Handle(Handle&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~Handle() {
        if (name_ != 0) destroy(kKind, name_);
    }

    /// Makes one object with a function of the glCreate family, whose leading arguments follow it.
    template <class Create, class... Arguments>
    static Handle create(Create function, Arguments... arguments) {
        unsigned name = 0;
        function(arguments..., 1, &name);
        return Handle(name);
    }

    unsigned name() const { return name_; }

private:
    unsigned name_ = 0;
};

}  // namespace midview::gl
