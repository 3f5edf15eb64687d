// A control for each param and option, and what their values would cost to simulate.
import { el, fill, offer, part, spell, spellTime } from "../dom";
import type { Overrides, Param, Track } from "../replies";
import type { Session } from "../session";

/** As a shell takes it. */
export function setLine(set: Overrides): string {
    return Object.entries(set)
        .map(([name, value]) => {
            const word = `${name}=${value}`;
            return `--set ${/^[\w=.,+/:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`}`;
        })
        .join(" ");
}

/** A positive number that may not be allowed to reach 0, such as a voxel, goes down to a third. */
function sliderStart({ default: given, lowest, above, unit }: Param, reach: number): number {
    const usual = Number(given),
        limit = lowest ?? above ?? -Infinity;
    if (unit === "degrees") return Math.max(-180, limit);
    if (usual <= 0) return Math.max(-reach, limit);
    return Math.max(lowest !== undefined && lowest <= 0 ? 0 : usual / 3, limit);
}

/** The script's, or else about three times the default, within what the node allows. */
function sliderRange(param: Param): { min: number; max: number; step: number } {
    const usual = Number(param.default),
        reach = 3 * Math.abs(usual) || 1,
        start = param.min ?? sliderStart(param, reach);
    const max =
        param.max ?? Math.min(param.unit === "degrees" ? Math.max(usual, 180) : reach, param.highest ?? Infinity);
    const isWhole = param.isWhole || (param.kind === "option" && Number.isInteger(usual) && max - start > 10);
    const step = Math.max(10 ** Math.floor(Math.log10((max - start) / 100)), isWhole ? 1 : 0);
    return { min: param.min ?? Number((Math.ceil(start / step - 1e-9) * step).toPrecision(12)), max, step };
}

function limitsOf({ lowest, above, highest, unit }: Param): string {
    const [least, over, most] = [lowest, above, highest].map((limit) =>
        limit !== undefined && Math.abs(limit) <= 1e3 ? spell(limit) : undefined,
    );
    const limits =
        least && most
            ? [`${least} to ${most}`]
            : [least && `at least ${least}`, over && `above ${over}`, most && `at most ${most}`];
    return [unit, ...limits].filter(Boolean).join(", ");
}

interface Control {
    inputs: HTMLElement[];
    show(value: Param["value"]): void;
}

function numbers(param: Param, change: (text: string) => void): Control {
    const boxes = [param.default].flat().map(() => el("input", { type: "number", step: "any" }));
    for (const box of boxes)
        box.onchange = () => {
            if (boxes.every((each) => each.value !== "")) change(boxes.map((each) => each.value).join(","));
            slider.value = box.value;
        };
    const { min, max, step } = sliderRange(param);
    const slider = el("input", {
        type: "range",
        min: String(min),
        max: String(max),
        step: String(step),
        ariaLabel: `${param.name} slider`,
        oninput: () => change((boxes[0].value = slider.value)),
    });
    return {
        inputs: boxes.length === 1 ? [slider, ...boxes] : boxes,
        show: (value) => {
            slider.value = String(value);
            boxes.forEach((box, index) => (box.value = String([value].flat()[index])));
        },
    };
}

function controlFor(param: Param, change: (text: string) => void): Control {
    const choices = param.choices?.map((choice): [string, string] => [choice, choice]);
    if (choices) {
        const list = el("select", { onchange: () => change(list.value) });
        return { inputs: [list], show: (value) => offer(list, choices, String(value)) };
    }
    if (typeof param.default === "boolean") {
        const box = el("input", { type: "checkbox", onchange: () => change(String(box.checked)) });
        return { inputs: [box], show: (value) => (box.checked = value === true) };
    }
    if (typeof param.default !== "string") return numbers(param, change);
    const line = el("input", {
        type: "text",
        placeholder: "none",
        spellcheck: false,
        onchange: () => change(line.value),
    });
    return { inputs: [line], show: (value) => (line.value = String(value)) };
}

export class ParamsPanel {
    private readonly list = el("div");
    private readonly consequences = el("div", { id: "consequences" });
    private readonly line = el("code", { id: "set-line" });
    private rows: { row: HTMLElement; control: Control }[] = [];
    private layout = "";
    /** Seconds a frame, by solver, as last seen with any settings. */
    private readonly paces = new Map<string, number>();

    constructor(private readonly session: Session) {
        const copy = el(
            "button",
            { onclick: () => session.attempt(navigator.clipboard.writeText(setLine(session.set))) },
            "Copy",
        );
        fill(
            part("params"),
            this.list,
            this.consequences,
            el("h2", {}, "On the command line"),
            this.line,
            el("div", { className: "buttons" }, copy),
        );
        session.on(["description"], () => this.showParams());
        session.on(["problem"], () => this.showChanges());
        session.on(["tracks"], () => this.showConsequences());
    }

    private rowFor(param: Param, index: number): ParamsPanel["rows"][number] {
        const { name, doc } = param,
            limits = limitsOf(param),
            id = `param-${index}`;
        const control = controlFor(param, (text) =>
            this.session.override(name, text === String(param.default) ? undefined : text),
        );
        const reset = el(
            "button",
            {
                title: `Back to ${String(param.default) || "nothing"}`,
                ariaLabel: `Reset ${name}`,
                onclick: () => this.session.override(name),
            },
            "↺",
        );
        Object.assign(control.inputs.find((input) => !input.ariaLabel) ?? {}, { id });
        const row = el(
            "div",
            { className: "param", title: doc ?? "" },
            el("label", { htmlFor: id }, name),
            el("div", { className: "inputs" }, ...control.inputs),
            reset,
            limits !== "" && el("small", {}, limits),
        );
        return { row, control };
    }

    /** Controls stay while they can, and the one in use is left alone: it may be in the middle of a drag or a word. */
    private showParams(): void {
        const params = this.session.description?.params ?? [],
            layout = JSON.stringify(params.map((param) => ({ ...param, value: 0 })));
        const isKept = layout === this.layout;
        if (!isKept) {
            this.layout = layout;
            this.rows = params.map((param, index) => this.rowFor(param, index));
            fill(
                this.list,
                ...this.rows.map(({ row }) => row),
                !params.length &&
                    el("p", { className: "faint" }, "Each b.param and b.option of the script gets a control here."),
            );
        }
        params.forEach((param, index) => {
            const { row, control } = this.rows[index];
            if (!row.querySelector(".inputs :focus") || !isKept) control.show(param.value);
        });
        this.showChanges();
    }

    private showChanges(): void {
        this.session.description?.params.forEach((param, index) =>
            this.rows.at(index)?.row.classList.toggle("changed", Object.hasOwn(this.session.set, param.name)),
        );
        fill(this.line, setLine(this.session.set) || el("span", { className: "faint" }, "Nothing is set."));
    }

    private forecast(track: Track): string {
        const missing = this.session.missing(track),
            pace = this.paces.get(track.name);
        return `${missing} frame${missing > 1 ? "s" : ""}${pace ? `, about ${spellTime(missing * pace)} ` : ""}`;
    }

    private showConsequences(): void {
        const tracks = this.session.tracks.filter((track) => !track.isQuick);
        for (const { name, frames } of tracks)
            if (frames.length > 1)
                this.paces.set(
                    name,
                    frames.reduce((sum, each) => sum + (each.statistics.seconds ?? 0), 0) / frames.length,
                );
        const wanted = tracks.filter((track) => this.session.missing(track)),
            kept = tracks.filter((track) => !wanted.includes(track));
        fill(
            this.consequences,
            tracks.length > 0 && el("h2", {}, wanted.length ? "Simulate would run" : "Nothing to simulate"),
            el(
                "table",
                {},
                ...wanted.map((track) =>
                    el("tr", {}, el("td", { className: "warm" }, track.name), el("td", {}, this.forecast(track))),
                ),
            ),
            kept.length > 0 &&
                el("p", { className: "faint" }, `In the cache: ${kept.map((track) => track.name).join(", ")}`),
        );
    }
}
