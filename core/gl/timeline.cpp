#include "core/gl/timeline.hpp"

#include <glad/gl.h>

namespace midview::gl {
namespace {

/// The GPU's clock drifts against ours, by far less than a stage's length in this time.
constexpr TraceTime kClockSettingInterval = 2'000'000'000;

}  // namespace

Timeline::~Timeline() {
    if (queries_.front().name() == 0) return;
    glFinish();
    collect();
}

void Timeline::write_timestamp(int slot) {
    if (queries_.front().name() == 0) {
        for (auto& query : queries_) query = Handle<Kind::query>::create(glCreateQueries, GL_TIMESTAMP);
    }
    glQueryCounter(queries_[slot].name(), GL_TIMESTAMP);
}

std::optional<TraceTime> Timeline::read_timestamp(int slot) {
    GLint available = GL_FALSE;
    glGetQueryObjectiv(queries_[slot].name(), GL_QUERY_RESULT_AVAILABLE, &available);
    if (!available) return std::nullopt;
    if (trace_now() - clock_set_at_ > kClockSettingInterval) {
        GLint64 now = 0;
        glGetInteger64v(GL_TIMESTAMP, &now);
        clock_set_at_ = trace_now();
        clock_offset_ = clock_set_at_ - now;
    }
    GLint64 time = 0;
    glGetQueryObjecti64v(queries_[slot].name(), GL_QUERY_RESULT, &time);
    return time + clock_offset_;
}

}  // namespace midview::gl
