// The named values of a calibration file, whichever syntax it is in: YAML, OpenCV's XML, key=value, or bare rows.
#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace midview {

/// Names are in lower case. One in a section is `section.name`, and a matrix goes by its own name.
/// Rows of numbers without names are `row0`, `row1` and so on. Every failure is an Error that names the file.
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

private:
    void add(std::string name, const std::string& value);
    void read_xml(const std::string& text);
    void read_yaml(const std::string& text);
    void read_assignments(const std::vector<std::string>& lines);

    std::string origin_;
    std::map<std::string, std::string> values_;
    std::set<std::string> disputed_;  ///< Given twice, differently: an error only if they are needed.
};

}  // namespace midview
