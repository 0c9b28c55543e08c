// midview bench: runs benchmark rows and prints their times.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>

#include "app/bench/bench.hpp"
#include "app/command.hpp"
#include "app/report.hpp"
#include "core/error.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/backend.hpp"

namespace midview {
namespace {

/// Returns the named rows or, if none is named, all rows except the experiments.
std::vector<BenchRow> choose_rows(const Arguments& names) {
    std::vector<BenchRow> rows = all_bench_rows();
    std::ranges::sort(rows, {}, &BenchRow::name);
    if (names.empty()) {
        std::erase_if(rows, [](const BenchRow& row) { return row.only_when_named; });
        return rows;
    }
    std::vector<BenchRow> chosen;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(rows, name, &BenchRow::name);
        if (found == rows.end()) {
            std::string known;
            for (const BenchRow& row : rows) known += " " + row.name;
            throw UsageError("there is no benchmark {}; the rows are:{}", name, known);
        }
        chosen.push_back(*found);
    }
    return chosen;
}

void print_result(const BenchResult& result) {
    print_line("{:<31} {:>4}x{:<4} /{:<4} median {:9.3f} ms   p99 {:9.3f} ms   {:7.1f} MiB   {}", result.name,
               result.size.width, result.size.height, result.disparities, result.median_ms, result.p99_ms,
               result.memory_mib, result.device);
}

void print_results_as_json(const std::vector<BenchResult>& results) {
    auto rows = nlohmann::ordered_json::array();
    for (const BenchResult& result : results) {
        rows.push_back({{"name", result.name},
                        {"device", result.device},
                        {"width", result.size.width},
                        {"height", result.size.height},
                        {"disparities", result.disparities},
                        {"median_ms", result.median_ms},
                        {"p99_ms", result.p99_ms},
                        {"memory_mib", result.memory_mib}});
    }
    print_json(rows);
}

class BenchCommand : public Command {
public:
    void declare(Parameters& options) override {
        options.size("size", size_, {16, kMaxEyeSide}, "The size of one eye");
        options.number("disparities", disparities_, {1, kMaxDisparityCount}, "", "How many to search, from 0");
        options.list("input", input_, "LEFT RIGHT", "Two stills, scaled to --size, in place of the demo scene");
        options.flag("json", json_, "Print an array of JSON objects");
        options.text("trace", trace_path_, "FILE.json|FILE.csv",
                     "Record the stages of the frame-* rows, which slows them a little");
        options.text("chart", chart_, "FILE.svg", "Also draw the results as bars");
        backend_.declare_without_gl(options);
    }

    void run(const Arguments& names) override {
        if (!input_.empty() && input_.size() != 2) throw UsageError("--input takes two files: LEFT RIGHT");
        const std::vector<BenchRow> rows = choose_rows(names);
        if (!chart_.empty()) check_output(chart_, input_);
        Bench bench(open_device(backend_), size_, disparities_,
                    input_.empty() ? demo_input(size_, disparities_) : still_input(input_[0], input_[1], size_));
        std::optional<TraceRecorder> trace;
        if (!trace_path_.empty()) {
            check_output(trace_path_, input_);
            trace.emplace(trace_path_);
        }
        for (const BenchRow& row : rows) {
            const std::size_t first = bench.results().size();
            trace_mark(row.name);
            bench.begin_row();
            row.run(bench);
            if (!json_) std::for_each(bench.results().begin() + first, bench.results().end(), print_result);
        }
        if (trace) trace->finish();
        if (json_) print_results_as_json(bench.results());
        if (!chart_.empty()) write_whole_file(chart_, draw_chart(bench.results()));
    }

private:
    Size size_{1920, 1080};
    int disparities_ = 128;
    std::vector<std::string> input_;
    bool json_ = false;
    std::string chart_;
    std::string trace_path_;
    BackendSettings backend_;
};

const bool kRegistered = register_command<BenchCommand>(
    {"bench", "Time the matchers and the whole pipeline on this machine", "[ROW...]", 0, SIZE_MAX});

}  // namespace
}  // namespace midview
