#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/trace/formats.hpp"
#include "core/trace/growing_file.hpp"

namespace midview {
namespace {

using Json = nlohmann::json;
using Kind = TraceEvent::Kind;

constexpr const char* kVersionKey = "midviewTraceVersion";
constexpr std::string_view kFrameCategory = "frame";

std::string json_string(std::string_view text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

class ChromeWriter final : public TraceWriter {
public:
    explicit ChromeWriter(const std::string& path) : file_(path, "\n]}\n") {
        file_.append(fmt::format(R"({{"{}":{},"displayTimeUnit":"ms","traceEvents":[)"
                                 "\n"
                                 R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":"Midview"}}}})",
                                 kVersionKey, kTraceFormatVersion));
    }

    void write(std::span<const TraceEvent> events) override {
        text_.clear();
        for (const TraceEvent& event : events) add(event);
        file_.append(text_);
    }

    void publish() override { file_.publish(); }

private:
    template <class... Args>
    void add_object(fmt::format_string<Args...> members, Args&&... args) {
        text_ += ",\n{\"pid\":1,";
        fmt::format_to(std::back_inserter(text_), members, std::forward<Args>(args)...);
        text_ += '}';
    }

    void add(const TraceEvent& event) {
        // What was under way when the recording began is cut off at that moment.
        const auto microseconds = [&](TraceTime time) { return double(std::max<TraceTime>(time - origin_, 0)) / 1000; };
        const double start = microseconds(event.start);
        if (event.kind == Kind::counter) {
            add_object(R"("ph":"C","name":{},"ts":{:.3f},"args":{{"value":{}}},"frame":{})", json_string(event.name),
                       start, Json(event.value).dump(), event.frame);
        } else if (event.kind == Kind::mark) {
            add_object(R"("ph":"I","s":"p","name":{},"ts":{:.3f},"args":{{"frame":{}}})", json_string(event.text),
                       start, event.frame);
        } else {
            if (named_tracks_.insert(event.track.id).second) {
                add_object(R"("ph":"M","tid":{},"name":"thread_name","args":{{"name":{}}})", event.track.id,
                           json_string(event.track.name));
            }
            add_object(R"("ph":"X","tid":{},"cat":{},"name":{},"ts":{:.3f},"dur":{:.3f},)"
                       R"("args":{{"frame":{},"depth":{}}})",
                       event.track.id, json_string(event.kind == Kind::frame ? kFrameCategory : event.track.name),
                       json_string(event.name), start, microseconds(event.end) - start, event.frame, event.depth);
        }
    }

    GrowingFile file_;
    TraceTime origin_ = trace_now();
    std::set<int> named_tracks_;
    std::string text_;
};

/// Turns the objects of the event array back into events.
class ChromeReader {
public:
    void add(const Json& object) {
        const std::string phase = object.value("ph", "");
        if (phase != "X" && phase != "C") return;
        const Json& args = object.at("args");
        const auto& [track, name] = keep(phase == "X" ? object.at("cat") : "", object.at("name"));
        TraceEvent event{.name = name, .track = {track}, .start = nanoseconds(object.at("ts"))};
        if (phase == "C") {
            if (!args.at("value").is_number()) return;  // JSON has no infinity.
            event.kind = Kind::counter;
            event.frame = bounded(object.at("frame"));
            event.value = args.at("value");
        } else {
            event.kind = track == kFrameCategory ? Kind::frame : Kind::stage;
            event.end = event.start + nanoseconds(object.at("dur"));
            event.frame = bounded(args.at("frame"));
            event.depth = int(std::clamp<double>(args.value("depth", 0.0), 0, kMaxDepth));
        }
        table_.add(event);
    }

    TraceSummary finish() {
        table_.retire_all();
        return std::move(summary_);
    }

private:
    static constexpr int kMaxDepth = 16;

    /// Thirty years in microseconds, so that no sum of times overflows.
    static constexpr double kLargestNumber = 1e15;

    static std::int64_t bounded(double number, double factor = 1) {
        if (std::abs(number) > kLargestNumber) throw Error("{} is too large for a time or a frame's number", number);
        return std::llround(number * factor);
    }
    static TraceTime nanoseconds(double microseconds) { return bounded(microseconds, 1000); }

    /// Events only refer to their track's name and their own.
    const std::pair<std::string, std::string>& keep(const Json& track, const Json& name) {
        require_few_labels(names_.size());
        return *names_.emplace(track.get<std::string>(), name.get<std::string>()).first;
    }

    std::set<std::pair<std::string, std::string>> names_;
    TraceSummary summary_;
    FrameTable table_{FrameTable::kSettledAfter, [this](const FrameRecord& frame) { summary_.add(frame); }};
};

}  // namespace

std::unique_ptr<TraceWriter> make_chrome_writer(const std::string& path) {
    return std::make_unique<ChromeWriter>(path);
}

TraceSummary read_chrome_trace(std::istream& file) {
    ChromeReader reader;
    constexpr int kMaxHeldTokens = 4096;
    std::string top_key;
    int held_tokens = 0;
    // Each event is dropped as soon as it is parsed, so a long trace takes little memory.
    const auto on_parsed = [&](int depth, Json::parse_event_t what, Json& parsed) {
        using Step = Json::parse_event_t;
        if (++held_tokens > kMaxHeldTokens) throw Error("it was not recorded by Midview: an entry is too large");
        if (depth == 1 && what == Step::key) top_key = parsed;
        if (depth == 1 && what == Step::value && top_key == kVersionKey) require_trace_version(parsed);
        if (depth != 2 || what != Step::object_end) return true;
        if (top_key == "traceEvents") reader.add(parsed);
        held_tokens = 0;
        return false;
    };
    try {
        if (!Json::parse(file, on_parsed).contains(kVersionKey)) throw Error("it was not recorded by Midview");
    } catch (const Json::exception& failure) {
        throw Error("it is damaged, or was not recorded by Midview ({})", failure.what());
    }
    return reader.finish();
}

}  // namespace midview
