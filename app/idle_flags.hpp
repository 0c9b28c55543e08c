// Warns of typed flags that have no effect, going by the prerequisites in their declarations.
#pragma once

#include <string>
#include <vector>

#include "core/prerequisites.hpp"

namespace midview {

class ResolvedSettings;
struct SourceInfo;

/// The prerequisites of core/prerequisites.hpp that a run lacks. Any that it is not told of counts as met.
class Lacking {
public:
    Lacking& unless(bool met, const Prerequisite& prerequisite);
    Lacking& in_input(const SourceInfo& source);
    /// `animate` is as in output_kind().
    Lacking& in_output(const std::string& path, bool animate = false);
    /// Adds what the settings lack, for a command that draws views with them or one that only matches.
    Lacking& in_settings(const ResolvedSettings& settings, bool draws);

    /// Returns the first prerequisite that keeps the parameter from having an effect, or null.
    const Prerequisite* first_for(const Parameter& parameter) const;

private:
    bool lacks(const Prerequisite& prerequisite) const;

    std::vector<std::string> names_;
};

class IdleFlags {
public:
    /// Adds a flag that was typed. Its declaration must outlive this object's use.
    void watch(const Parameter& flag) { unreported_.push_back(&flag); }
    /// Warns of each flag that lacks a prerequisite, unless an earlier call has.
    void report(const Lacking& lacking = {});

private:
    std::vector<const Parameter*> unreported_;
};

}  // namespace midview
