// The values of a calibration, looked up by name and checked as they are taken.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rig/calibration/entries.hpp"

namespace midview {

/// Names are in lower case, and otherwise as read_entries() gives them. Every failure is an Error that names the file
/// and, unless something is missing, the line.
class Fields {
public:
    explicit Fields(const std::string& path);

    /// Adds another file's.
    void merge(const Fields& other);

    bool has(const std::string& name) const { return values_.contains(name); }
    /// The first of these that the file has, or else the first of all.
    std::string any_of(std::initializer_list<const char*> names) const;

    const std::string& text(const std::string& name) const;
    /// All finite, and as many as one of `counts`.
    std::vector<double> numbers(const std::string& name, std::initializer_list<std::size_t> counts) const;
    double number(const std::string& name) const { return numbers(name, {1}).front(); }
    double number_or(const std::string& name, double absent) const { return has(name) ? number(name) : absent; }

    /// The file or files, for messages.
    const std::string& origin() const { return origin_; }
    /// What a message about a value starts with, such as "rig.yml, line 7: `D1`".
    std::string cite(const std::string& name) const;

private:
    struct Value {
        std::string path;
        Entry entry;
        /// Where it is given again, differently: an error only if it is needed.
        std::optional<std::string> disputed_at;
    };

    void add(const Value& value);
    const Value& find(const std::string& name) const;

    std::string origin_;
    std::map<std::string, Value> values_;
};

}  // namespace midview
