// Goes from one input to another: to a named one, to a folder's next photograph, or back to a recent one.
#pragma once

#include "app/window/player.hpp"
#include "app/window/user_state.hpp"

namespace midview {

/// Each input that is made of files is added to the recent ones once it has opened. A failure becomes a notice.
class Browser {
public:
    Browser(Player& player, const Choices& choices, UserState& state, Notices& notices)
        : player_(player), choices_(choices), state_(state), notices_(notices) {}

    /// Opens an input or, given a folder, its first photograph.
    void open(const std::vector<std::string>& names);
    /// Opens the recent input of that index, if there is one.
    void open_recent(std::size_t index);
    /// Opens the next photograph in the input's folder (`direction` 1), or the previous one (-1).
    void step(int direction);
    /// Notes an input that the player has opened. Call it once in each turn of the window's loop.
    void update();

    /// Returns the folder of the input's first file, or an empty text if it has no file.
    std::string folder() const;

private:
    bool plays_files() const;

    Player& player_;
    const Choices& choices_;
    UserState& state_;
    Notices& notices_;
    std::vector<std::string> noted_;  ///< The input at the last update().
    /// The photograph that the last step led to. The next step starts there, even if it is still opening or has failed.
    std::vector<std::string> stepped_to_;
    std::string place_;  ///< Its place in the folder, as a message.
};

}  // namespace midview
