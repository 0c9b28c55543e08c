#include "app/window/screen/main_window.hpp"

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <map>

#include "app/window/ui/widgets.hpp"
#include "core/gl/context.hpp"

namespace midview {
namespace {

constexpr Size kDefaultSize{1440, 810};
constexpr int kSmallestSide = 16;
// ImGui takes this many frames to move the keyboard focus into or out of a field, and keys typed meanwhile must wait.
constexpr std::size_t kFramesToMoveFocus = 4;

/// Returns the desktop's scale, but at least 2 on a 4K screen, where unscaled text is too small.
float default_scale(float desktop_scale, int height) {
    return std::max(desktop_scale, height >= 2000 ? 2.0f : 1.0f);
}

Size default_size() {
    const std::vector<glfw::Monitor> monitors = glfw::monitors();
    if (monitors.empty()) return kDefaultSize;
    const Rect screen = monitors.front().area;
    float desktop_scale = 1;
    glfwGetMonitorContentScale(monitors.front().handle, &desktop_scale, nullptr);
    const float scale = default_scale(desktop_scale, screen.height);
    return {std::min(int(kDefaultSize.width * scale), screen.width),
            std::min(int(kDefaultSize.height * scale), screen.height)};
}

/// Returns whether releasing this key may open or close a text field.
bool may_move_focus(int key) {
    return key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER || key == GLFW_KEY_ESCAPE || key == GLFW_KEY_TAB ||
           key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL;
}

int key_in_layout(int key, int scancode) {
    const char* name = glfwGetKeyName(key, scancode);
    return name && name[0] >= 'a' && name[0] <= 'z' ? GLFW_KEY_A + (name[0] - 'a') : key;
}

#if IMGUI_VERSION_NUM < 18900
void give_key_to_imgui(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
    ImGui_ImplGlfw_KeyCallback(window, key, scancode, action, modifiers);
}
#else
/// Replays a key with the modifiers that were down at its time. ImGui's own callback would ask GLFW for those that are
/// down now. Only the keys that edit text are passed, because ImGui spends a frame on each key between two characters.
void give_key_to_imgui(GLFWwindow* /*window*/, int key, int scancode, int action, int modifiers) {
    static const std::map<int, ImGuiKey> kEditingKeys = {
        {GLFW_KEY_TAB, ImGuiKey_Tab},          {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
        {GLFW_KEY_RIGHT, ImGuiKey_RightArrow}, {GLFW_KEY_UP, ImGuiKey_UpArrow},
        {GLFW_KEY_DOWN, ImGuiKey_DownArrow},   {GLFW_KEY_HOME, ImGuiKey_Home},
        {GLFW_KEY_END, ImGuiKey_End},          {GLFW_KEY_INSERT, ImGuiKey_Insert},
        {GLFW_KEY_DELETE, ImGuiKey_Delete},    {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
        {GLFW_KEY_ENTER, ImGuiKey_Enter},      {GLFW_KEY_KP_ENTER, ImGuiKey_KeypadEnter},
        {GLFW_KEY_ESCAPE, ImGuiKey_Escape}};
    ImGuiIO& io = ImGui::GetIO();
    if (action == GLFW_REPEAT) return;  // ImGui repeats a held key itself.
    const bool down = action == GLFW_PRESS;
    if (key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL) io.AddKeyEvent(ImGuiMod_Ctrl, down);
    if (!down && (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT)) io.AddKeyEvent(ImGuiMod_Shift, false);

    key = key_in_layout(key, scancode);
    const bool letter = key >= GLFW_KEY_A && key <= GLFW_KEY_Z;
    if (letter ? down && !(modifiers & GLFW_MOD_CONTROL) : !kEditingKeys.contains(key)) return;
    if (down) {
        io.AddKeyEvent(ImGuiMod_Ctrl, modifiers & GLFW_MOD_CONTROL);
        io.AddKeyEvent(ImGuiMod_Shift, modifiers & GLFW_MOD_SHIFT);
    }
    io.AddKeyEvent(letter ? ImGuiKey(ImGuiKey_A + (key - GLFW_KEY_A)) : kEditingKeys.at(key), down);
}
#endif

}  // namespace

MainWindow::MainWindow(Size size, float ui_scale)
    : window_(
          glfw::open_first_window([&] { return glfw::make_window(size.empty() ? default_size() : size, "Midview"); })),
      knows_position_(glfw::knows_position(window_.get())),
      chosen_scale_(ui_scale) {
    glfwSetWindowSizeLimits(window_.get(), kSmallestSide, kSmallestSide, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window_.get());
    gl::load(glfwGetProcAddress);
    glfwSwapInterval(1);

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window_.get(), false);
    ImGui_ImplOpenGL3_Init("#version 450 core");
    install_callbacks();
    read_geometry();
    double x = 0, y = 0;
    glfwGetCursorPos(window_.get(), &x, &y);
    pointer_ = {float(x), float(y)};
}

MainWindow::~MainWindow() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

MainWindow& MainWindow::mark_dirty(GLFWwindow* window) {
    auto& self = *static_cast<MainWindow*>(glfwGetWindowUserPointer(window));
    self.dirty_ = true;
    return self;
}

void MainWindow::install_callbacks() {
    GLFWwindow* window = window_.get();
    glfwSetWindowUserPointer(window, this);
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { mark_dirty(from); });
    glfwSetWindowPosCallback(window, [](GLFWwindow* from, int, int) { mark_dirty(from).read_geometry(); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* from, int, int) { mark_dirty(from).read_geometry(); });
    glfwSetWindowIconifyCallback(window,
                                 [](GLFWwindow* from, int iconified) { mark_dirty(from).iconified_ = iconified; });
    glfwSetCursorPosCallback(window, [](GLFWwindow* from, double x, double y) {
        mark_dirty(from).pointer_ = {float(x), float(y)};
#if IMGUI_VERSION_NUM >= 18700  // Earlier versions ask for the position themselves.
        ImGui_ImplGlfw_CursorPosCallback(from, x, y);
#endif
    });
    glfwSetWindowFocusCallback(window, [](GLFWwindow* from, int focused) {
        mark_dirty(from);
        ImGui_ImplGlfw_WindowFocusCallback(from, focused);
    });
    glfwSetCursorEnterCallback(window, [](GLFWwindow* from, int entered) {
        mark_dirty(from);
        ImGui_ImplGlfw_CursorEnterCallback(from, entered);
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
        MainWindow& self = mark_dirty(from);
        self.released_at_.reset();
        (action == GLFW_PRESS ? self.pressed_at_ : self.released_at_) = self.pointer_;
        ImGui_ImplGlfw_MouseButtonCallback(from, button, action, modifiers);
    });
    glfwSetScrollCallback(window, [](GLFWwindow* from, double /*x*/, double y) {
        // The wheel waits its turn among the keys, because Ctrl changes what it does.
        if (y != 0) mark_dirty(from).key_events_.push_back({.wheel = y});
    });
    glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int scancode, int action, int modifiers) {
        std::deque<KeyEvent>& events = mark_dirty(from).key_events_;
        events.push_back({key, scancode, action, modifiers});
        if (action == GLFW_RELEASE && may_move_focus(key)) events.insert(events.end(), kFramesToMoveFocus, KeyEvent{});
    });
    glfwSetCharCallback(
        window, [](GLFWwindow* from, unsigned letter) { mark_dirty(from).key_events_.push_back({.letter = letter}); });
    glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
        mark_dirty(from).dropped_files_.assign(paths, paths + count);
    });
}

bool MainWindow::wait_for_input(double seconds) {
    if (seconds > 0 && !dirty_ && key_events_.empty()) {
        glfwWaitEventsTimeout(seconds);
    } else {
        glfwPollEvents();
    }
    if (minimised()) key_events_.clear();
    return std::exchange(dirty_, false) || !key_events_.empty();
}

// Forwards queued key events to ImGui. Version 1.86 sees only the state of the keys at each frame, so on a slow machine
// it would miss a quick stroke. Each frame therefore gets at most one press of a non-character key or one shortcut,
// which may open a text field.
void MainWindow::forward_keys() {
    key_presses_.clear();
    const bool typing = ImGui::GetIO().WantTextInput;
    bool wheel_turned = false;
    for (bool first = true; !key_events_.empty(); first = false) {
        const KeyEvent event = key_events_.front();
        if (event.wheel != 0) {
            ImGui_ImplGlfw_ScrollCallback(window_.get(), 0, event.wheel);
            key_events_.pop_front();
            wheel_turned = true;
            continue;
        }
        if (wheel_turned) return;  // A frame has one state of Ctrl, which must be the wheel's.
        const int modifiers = event.modifiers & (GLFW_MOD_SHIFT | GLFW_MOD_CONTROL);
        const bool is_character = event.key <= GLFW_KEY_WORLD_2 && !(modifiers & GLFW_MOD_CONTROL);
        const bool is_stroke = !event.letter && event.action != GLFW_RELEASE && event.key < GLFW_KEY_LEFT_SHIFT;
        const bool ends_frame = is_stroke && !(typing && is_character);
        if (ends_frame && !first) return;
        key_events_.pop_front();
        if (event.key == 0 && !event.letter) return;
        if (event.letter) {
            ImGui_ImplGlfw_CharCallback(window_.get(), event.letter);
        } else if (typing || event.key != GLFW_KEY_TAB || event.action == GLFW_RELEASE) {  // Tab would enter a field.
            give_key_to_imgui(window_.get(), event.key, event.scancode, event.action, event.modifiers);
        }
        if (!ends_frame) continue;
        if (!typing) {
            key_presses_.push_back({key_in_layout(event.key, event.scancode), modifiers, event.action == GLFW_REPEAT});
        }
        // A key that is held down must not queue more strokes than there are frames to take them.
        std::erase_if(key_events_, [](const KeyEvent& later) { return later.action == GLFW_REPEAT; });
        return;
    }
}

// ImGui before 1.87 takes a click at the place where the pointer is when the frame begins. After a slow frame, that may
// be another control.
void MainWindow::place_pointer_at_click() {
    const std::optional<Point> place = std::exchange(pressed_at_ ? pressed_at_ : released_at_, std::nullopt);
    if (place && IMGUI_VERSION_NUM < 18700) ImGui::GetIO().MousePos = {place->x, place->y};
}

void MainWindow::begin_widgets() {
    float desktop_scale = 1;
    glfwGetWindowContentScale(window_.get(), &desktop_scale, nullptr);
    const Rect place = area();
    // Where the framebuffer has more pixels than the window has units, the desktop has done the scaling.
    desktop_scale *= float(place.height) / float(framebuffer_size().height);
    const float scale = chosen_scale_ > 0 ? std::max(chosen_scale_, 0.5f) : default_scale(desktop_scale, place.height);
    if (scale != scale_) {
        scale_ = scale;
        ui::apply_theme(scale);
        ImGui_ImplOpenGL3_DestroyDeviceObjects();  // The next frame recreates them with the new font.
    }
    forward_keys();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    place_pointer_at_click();
    ImGui::NewFrame();
}

void MainWindow::end_widgets() {
    ImGui::Render();
}

void MainWindow::draw_widgets() {
    if (ImDrawData* widgets = ImGui::GetDrawData()) ImGui_ImplOpenGL3_RenderDrawData(widgets);
}

void MainWindow::read_geometry() {
    glfwGetWindowPos(window_.get(), &area_.x, &area_.y);
    glfwGetWindowSize(window_.get(), &area_.width, &area_.height);
    framebuffer_size_ = glfw::framebuffer_size(window_.get());
}

void MainWindow::toggle_full_screen() {
    if (full_screen()) {
        const Rect place = windowed_area_;
        return glfwSetWindowMonitor(window_.get(), nullptr, place.x, place.y, place.width, place.height,
                                    GLFW_DONT_CARE);
    }
    windowed_area_ = area();
    const int x = windowed_area_.x + windowed_area_.width / 2;
    const int y = windowed_area_.y + windowed_area_.height / 2;
    const std::vector<glfw::Monitor> monitors = glfw::monitors();
    const auto under = std::ranges::find_if(monitors, [&](const glfw::Monitor& monitor) {
        const Rect screen = monitor.area;
        return x >= screen.x && x < screen.x + screen.width && y >= screen.y && y < screen.y + screen.height;
    });
    if (!monitors.empty()) glfw::make_full_screen(window_.get(), under == monitors.end() ? monitors.front() : *under);
}

void MainWindow::set_title(const std::string& title) {
    if (title == title_) return;
    title_ = title;
    glfwSetWindowTitle(window_.get(), title.c_str());
}

}  // namespace midview
