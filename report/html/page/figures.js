// The sections that are rows of bars: where the time went, and throughput.
"use strict";

const SHAPES_IN_BARS = 12;

/** What bounds the run, and the figures that say so. */
function boundSentence() {
    const { bound, working_ns, gpu_bound_ns } = summary;
    if (!bound) {
        return summary.totals.executions > 0 && make("p.bound.muted",
            "This trace does not show what bounds the run: it lacks GPU times, was recorded with --sanitize, " +
            "or is from an older fftscope.");
    }
    return make("p.bound", make("b", `The ${bound} bound${bound === "copies" ? "" : "s"} the run`),
        `: if GPU work took no time, the ${durationText(Number(working_ns))} from the first execution on ` +
        `would be ${durationText(Math.max(0, Number(working_ns) - Number(gpu_bound_ns)))}.`);
}

function showTime() {
    const { time, process_ns } = summary;
    const { planning } = time;
    // A row with no colour is a part of planning.
    /** @type {[string, [string, number, string?][]][]} */
    const sides = [
        ["On the host", [
            ["Starting the driver", time.startup_ns, "grey"],
            ["Planning", planning.total_ns, "amber"],
            ["loading modules", planning.module_ns],
            ["JIT", planning.jit_ns],
            ["allocating", planning.alloc_ns],
            ["waiting for the GPU", planning.wait_ns],
            ["behind other threads", planning.serialised_ns],
            ["the rest", planning.rest_ns],
            ["Destroying plans", time.destroy_ns, "orange"],
            ["Launching executions", time.exec_ns, "teal"],
            ["Synchronising", time.sync_ns, "grey"],
            ["fftscope and CUPTI", time.tool_ns, "grey"],
        ]],
        ["On the GPU", [
            ["FFT", time.gpu_fft_ns, "green"],
            ["Copies", time.gpu_copy_ns, "olive"],
            ["Other kernels", time.gpu_other_ns, "grey"],
        ]],
    ];
    const cells = sides.flatMap(([side, all]) => {
        const rows = all.filter((row) => row[1] > 0).flatMap(([name, ns, colour]) => [
            make(colour ? "span" : "span.part", name), bar(ns / process_ns, colour || "amber"),
            make("span.number", durationText(ns)), make("span.number.muted", percentText(ns, process_ns)),
        ]);
        return rows.length ? [make("h3", side), ...rows] : [];
    });
    if (!cells.length) return;
    addCard("time", boundSentence(), make("div.bars", ...cells), make("p.small",
        `Shares of ${summary.process_count > 1 ? "all processes' time" : "the run"}, ` +
        `${durationText(process_ns)}. Threads and the GPU overlap, so they need not add up to 100%.`));
}

/** Shapes that differ in precision alone, each against the widest. */
function precisionTable() {
    const rows = summary.precisions.flatMap(({ label, shape_ids }) => {
        const shapes = shape_ids.flatMap((id) => shapesById.get(id) || []).filter((shape) => shape.gpu_each_ns);
        return shapes.map((shape) =>
            ({ label, shape, speed: Number(shapes[0].gpu_each_ns) / Number(shape.gpu_each_ns) }));
    });
    return rows.length > 0 && table("Precisions", rows, [
        { title: "Side by side", value: (row) => row.label, wraps: true },
        { title: "Precision", value: (row) => row.shape.precision },
        { title: "Each execution", value: (row) => row.shape.gpu_each_ns, text: durationText },
        { title: "Speed", value: (row) => row.speed, text: (speed) => `${speed.toFixed(2)}×` },
    ]);
}

function showThroughput() {
    const timed = summary.shapes.filter((shape) => shape.gigabytes_per_s);
    if (!timed.length) {
        if (summary.totals.executions) {
            addCard("throughput", make("p.muted", "Throughput needs GPU times, and this trace has none " +
                "for its executions."));
        }
        return;
    }
    const shapes = timed.sort((a, b) => b.gpu_ns - a.gpu_ns).slice(0, SHAPES_IN_BARS);
    const hasLimit = shapes.every((shape) => shape.bandwidth_share);
    const size = (/** @type {Shape} */ shape) => Number(hasLimit ? shape.bandwidth_share : shape.gigabytes_per_s);
    const most = Math.max(hasLimit ? 1 : 0, ...shapes.map(size));
    const cells = shapes.flatMap((shape) => {
        const limit = make("span.limit");
        limit.style.left = `${100 / most}%`;
        return [
            make("span", shape.label), bar(size(shape) / most, "green", hasLimit && limit),
            make("span.number", `${numberText(Number(shape.gigabytes_per_s))} GB/s`),
            make("span.number.muted", hasLimit && percentText(size(shape))),
        ];
    });
    addCard("throughput", make("div.bars", ...cells), make("p.small",
        timed.length > shapes.length && `The ${shapes.length} shapes that ran longest. `,
        hasLimit ? "The dashed line is the peak bandwidth of the GPU's memory. "
            : "The peak bandwidth of the GPU's memory is not known. ",
        "Input and output count once each, so a 2D or 3D transform, which makes more passes, reaches " +
        "less; data that stays in the L2 cache can reach more."), precisionTable());
}
