// Turns what the window shows, and what the user chooses in the Export dialogue, into a call of `midview render`.
#pragma once

#include <array>
#include <map>

#include "app/window/choices.hpp"
#include "media/write/sink.hpp"

namespace midview {

struct ExportFormat {
    std::string_view kind;
    const char* label;
    const char* ending;  ///< What follows the stem of the output's name.
};

/// The formats that the dialogue has a button for, by kind. Any other name that `render` takes can be typed.
inline constexpr std::array<ExportFormat, 18> kExportFormats = {{
    {"Picture", "PNG", ".png"},
    {"Picture", "JPEG", ".jpg"},
    {"Picture", "WebP", ".webp"},
    {"Picture", "TIFF", ".tif"},
    {"Video", "MP4", ".mp4"},
    {"Video", "MKV", ".mkv"},
    {"Video", "MOV", ".mov"},
    {"Video", "WebM", ".webm"},
    {"Animation", "GIF", ".gif"},
    {"Animation", "WebP", ".webp"},
    {"Animation", "APNG", ".apng"},
    {"Sequence", "PNG", "-%04d.png"},
    {"Sequence", "JPEG", "-%04d.jpg"},
    {"Sequence", "TIFF", "-%04d.tif"},
    {"Sequence", "WebP", "-%04d.webp"},
    {"Sharing", "HTML", ".html"},
    {"Sharing", "MPO", ".mpo"},
    {"Sharing", "JPS", ".jps"},
}};

/// The output's name decides the format, and with it which options apply and what they are by default.
class ExportPlan {
public:
    /// `frame` is the number of the frame that is shown, which an output of one picture gets.
    ExportPlan(Settings settings, std::vector<std::string> inputs, SourceInfo source, std::int64_t frame);
    ExportPlan(const ExportPlan&) = delete;
    ExportPlan& operator=(const ExportPlan&) = delete;

    bool whole_folder = false;  ///< Whether every photograph of the input's folder is exported.

    /// Returns the number of photographs in the input's folder, or 0 if the input is not one of them.
    std::size_t photographs() const { return photographs_; }
    /// Returns whether an output of that name can take all of the folder's photographs.
    bool takes_folder(const std::string& name) const;
    /// Returns a name that no input has. It is the input's stem and a word for the display, such as "-fsbs".
    std::string suggested_name();
    /// Chooses a format, and returns the name with that format's ending.
    std::string choose_format(const std::string& name, const ExportFormat& format);
    bool has_format(const std::string& name, const ExportFormat& format) const;

    /// Returns the options that have an effect on an output of that name, each with the value that it will get.
    std::vector<const Parameter*> options(const std::string& name);
    /// Changes an option. Throws a UsageError for a value that it does not take.
    void set(const Parameter& option, const std::string& value);

    /// Returns the file that will be written for that name or, for a whole folder, the folder.
    std::string output(const std::string& name) const;
    /// Returns a sentence on what will be written.
    std::string summary(const std::string& name) const;
    /// Throws an Error if the output is an input, has an unknown extension or lies in no folder that can be written.
    void check(const std::string& name) const;
    /// Returns the words of the call, after the program's name.
    std::vector<std::string> command(const std::string& name);

private:
    /// Returns the name, with the chosen format's ending if it has none.
    std::string completed(const std::string& name) const;
    bool animates(const std::string& file) const;
    OutputKind kind_of(const std::string& file) const { return output_kind(file, animates(file)); }
    bool exports_folder(const std::string& file) const { return whole_folder && takes_folder(file); }
    bool sweeps(const std::string& file) const;
    bool offers(const Parameter& option, const std::string& file) const;
    /// Sets the declared values to the window's, suited to the file and changed as the user has asked.
    void prepare(const std::string& file);

    Settings shown_;
    std::vector<std::string> inputs_;
    SourceInfo source_;
    int frame_;
    std::string folder_;
    std::size_t photographs_ = 0;
    const ExportFormat* format_;
    std::map<std::string, std::string> edits_;  ///< The options that the user has changed, by name.

    DeclaredSettings declared_;
    SinkSettings sink_;
    std::string title_;
    bool resume_ = false;
    Parameters of_output_;  ///< Declares the three members above.
};

}  // namespace midview
