#include "app/window/undo_history.hpp"

namespace midview {
namespace {

constexpr std::size_t kMostSteps = 500;

Settings with_camera_of(const Settings& other, Settings settings) {
    settings.render.set_viewpoint(other.render.viewpoint());
    settings.render.sweep = other.render.sweep;
    settings.rig.look = other.rig.look;
    return settings;
}

Settings as_step(const Settings& settings) {
    return with_camera_of({}, settings);
}

}  // namespace

UndoHistory::UndoHistory(const Settings& initial) : steps_{as_step(initial)} {}

void UndoHistory::record(const Settings& settings) {
    Settings step = as_step(settings);
    if (step == steps_[present_]) return;
    steps_.resize(present_ + 1);
    if (steps_.size() == kMostSteps) steps_.pop_front();
    steps_.push_back(std::move(step));
    present_ = steps_.size() - 1;
}

bool UndoHistory::undo(Settings& settings) {
    record(settings);
    if (present_ == 0) return false;
    settings = with_camera_of(settings, steps_[--present_]);
    return true;
}

bool UndoHistory::redo(Settings& settings) {
    record(settings);
    if (present_ + 1 == steps_.size()) return false;
    settings = with_camera_of(settings, steps_[++present_]);
    return true;
}

void UndoHistory::rewrite(const std::function<void(Settings&)>& change) {
    std::deque<Settings> kept;
    std::size_t present = 0;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        change(steps_[index]);
        if (kept.empty() || kept.back() != steps_[index]) kept.push_back(steps_[index]);
        if (index == present_) present = kept.size() - 1;
    }
    steps_ = std::move(kept);
    present_ = present;
}

void UndoHistory::replace(const Settings& refused, const Settings& kept) {
    rewrite([from = as_step(refused), to = as_step(kept)](Settings& step) {
        if (step == from) step = to;
    });
}

}  // namespace midview
