// The settings that the user has passed through, for undo and redo.
#pragma once

#include <deque>
#include <functional>

#include "pipeline/settings.hpp"

namespace midview {

/// Looking around is no step: the viewpoint, the sweep and the aim in a sphere stay as they are through an undo.
class UndoHistory {
public:
    explicit UndoHistory(const Settings& initial);

    /// Makes the settings the present step if they differ from it, and then drops the steps that could be redone.
    void record(const Settings& settings);
    /// These move one step and change `settings` to it. They return false if there is no such step.
    bool undo(Settings& settings);
    bool redo(Settings& settings);

    /// Changes every step, and joins neighbours that have become equal.
    void rewrite(const std::function<void(Settings&)>& change);
    /// Replaces the steps that hold `refused`, so that no undo or redo leads to them again.
    void replace(const Settings& refused, const Settings& kept);

private:
    std::deque<Settings> steps_;
    std::size_t present_ = 0;
};

}  // namespace midview
