// One solver's statistics, over its frames.
import { el, fill, offer, part, spell, svg } from "../dom";
import type { Track } from "../replies";
import type { Session } from "../session";
import type { Tabs } from "./tabs";

function plot(track: Track, name: string, last: number, current: number): HTMLElement {
    const values = track.frames.map(({ statistics }) => statistics[name] ?? 0);
    const low = values.reduce((a, b) => Math.min(a, b)),
        high = values.reduce((a, b) => Math.max(a, b));
    const points = track.frames.map(
        ({ frame }, index) => `${frame},${high > low ? 0.92 - (0.84 * (values[index] - low)) / (high - low) : 0.5}`,
    );
    const now = values[track.frames.findIndex(({ frame }) => frame === current)];
    return el(
        "div",
        { className: "plot" },
        el(
            "div",
            {},
            el("span", {}, `${name} `, el("b", {}, spell(now))),
            el("span", { className: "faint" }, `${spell(low, 3)} to ${spell(high, 3)}`),
        ),
        svg(
            "svg",
            { viewBox: `${track.first} 0 ${Math.max(last - track.first, 1)} 1`, preserveAspectRatio: "none" },
            svg("line", { x1: current, x2: current, y1: 0, y2: 1 }),
            svg("polyline", { points: points.join(" ") }),
        ),
    );
}

export function startPlots(session: Session, tabs: Tabs): void {
    const choice = el("select", { ariaLabel: "Solver" }),
        plots = el("div");
    let isChosen = false;
    const refresh = tabs.lazily("plots", () => {
        const { tracks, range, wishes, status } = session;
        const running = tracks.findIndex((track) => status?.isSimulating && track.name === status.simulation?.solver);
        const index = isChosen
            ? Number(choice.value)
            : running >= 0
              ? running
              : Math.max(
                    tracks.findIndex((track) => !track.isQuick),
                    0,
                );
        const track = tracks.at(index),
            names = Object.keys(track?.frames.at(-1)?.statistics ?? {});
        offer(
            choice,
            tracks.map(({ name, type }, place) => [String(place), name === type ? name : `${name} (${type})`]),
            String(index),
        );
        choice.hidden = !tracks.length;
        names.sort((a, b) => Number(a.includes("seconds")) - Number(b.includes("seconds")));
        fill(
            plots,
            ...(track && names.length
                ? names.map((name) => plot(track, name, range.last, wishes.frame))
                : [el("p", { className: "faint" }, track ? "It has no frames yet." : "The shot has no solvers.")]),
        );
    });
    choice.onchange = () => {
        isChosen = true;
        refresh();
    };
    fill(part("plots"), el("div", { className: "buttons" }, choice), plots);
    session.on(["tracks", "wishes"], refresh);
}
