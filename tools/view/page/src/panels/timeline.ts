// Playing and scrubbing; which frames each solver has; and simulating.
import { el, fill, onDrag, part, spell, spellTime } from "../dom";
import { command } from "../server";
import type { Session } from "../session";

/** In pixels. The second is that of a row of #track-names. */
const SCALE_HEIGHT = 20,
    TRACK_HEIGHT = 12;

export class Timeline {
    private readonly ruler = part<HTMLCanvasElement>("ruler");
    private playing?: { since: number; from: number };
    /** When the last second's frames were drawn. */
    private drawn: number[] = [];

    constructor(private readonly session: Session) {
        const frame = part<HTMLInputElement>("frame"),
            last = part<HTMLInputElement>("last");
        frame.onchange = () => this.go(frame.valueAsNumber);
        last.onchange = () => session.setLast(Math.min(Math.round(last.valueAsNumber) || 0, session.range.first + 1e5));
        part("to-start").onclick = () => this.go(session.range.first);
        part("step-back").onclick = () => this.go(session.wishes.frame - 1);
        part("step-on").onclick = () => this.go(session.wishes.frame + 1);
        part("play").onclick = () => this.play(!this.playing);
        part("simulate").onclick = () =>
            session.attempt(
                session.status?.isSimulating
                    ? command("stop", {})
                    : command("simulate", { set: session.set, frame: session.range.first, last: session.range.last }),
            );
        onDrag(this.ruler, (event) =>
            this.go(session.range.first + Math.floor((event.offsetX / this.ruler.clientWidth) * this.length)),
        );
        document.addEventListener("drawn", () => this.drawn.push(performance.now()));
        session.on(["wishes", "tracks"], () => this.refresh());
        session.on(["status", "tracks"], () => this.showProgress());
        new ResizeObserver(() => this.drawRuler()).observe(part("transport"));
    }

    private get length(): number {
        return this.session.range.last - this.session.range.first + 1;
    }

    private go(wanted: number): void {
        const { first, last } = this.session.range,
            frame = Math.min(Math.max(Math.round(wanted) || 0, first), last);
        this.play(false);
        if (frame !== this.session.wishes.frame) this.session.wish({ frame });
    }

    /** It keeps to the clock, and passes over the frames that are not ready in time. */
    private play(plays: boolean): void {
        const playing = (this.playing = plays
            ? { since: performance.now(), from: this.session.wishes.frame }
            : undefined);
        const tick = (): void => {
            if (!playing || playing !== this.playing) return;
            const { range, description, wishes } = this.session;
            const passed = Math.floor(((performance.now() - playing.since) / 1000) * (description?.fps ?? 24));
            const frame = range.first + ((playing.from - range.first + passed) % this.length);
            if (frame !== wishes.frame) this.session.wish({ frame }, true);
            setTimeout(tick, 4);
        };
        tick();
        this.refresh();
    }

    private refresh(): void {
        const { wishes, range, description, tracks } = this.session,
            rate = spell(description?.fps);
        for (const [id, value] of [
            ["frame", wishes.frame],
            ["last", range.last],
        ] as const)
            if (document.activeElement !== part(id)) part<HTMLInputElement>(id).value = String(value);
        this.drawn = this.drawn.filter((time) => time > performance.now() - 1000);
        fill(part("rate"), this.playing ? `${this.drawn.length} of ${rate} fps` : `${rate} fps`);
        fill(part("play"), this.playing ? "Pause" : "Play");
        fill(
            part("track-names"),
            ...tracks.map((track) => el("div", { title: `${track.name} (${track.type})` }, track.name)),
        );
        this.drawRuler();
    }

    private drawRuler(): void {
        const { range, tracks, wishes } = this.session,
            pen = this.ruler.getContext("2d");
        const height = SCALE_HEIGHT + TRACK_HEIGHT * tracks.length + 2,
            width = this.ruler.clientWidth,
            cell = width / this.length;
        if (!pen || !width) return;
        this.ruler.style.height = `${height}px`;
        Object.assign(this.ruler, { width: width * devicePixelRatio, height: height * devicePixelRatio });
        pen.scale(devicePixelRatio, devicePixelRatio);
        const bar = (color: string, frame: number, count: number, top: number, tall: number): void => {
            pen.fillStyle = color;
            pen.fillRect((frame - range.first) * cell, top, Math.max(count * cell - (cell > 5 ? 1 : 0), 1), tall);
        };
        bar("#16181d", range.first, this.length, 0, height);
        tracks.forEach((track, row) => {
            const top = SCALE_HEIGHT + TRACK_HEIGHT * row + 2,
                first = Math.max(track.first, range.first);
            bar("#2a2e37", first, range.last - first + 1, top, TRACK_HEIGHT - 3);
            for (const { frame } of track.frames) bar("#3f9c7a", frame, 1, top, TRACK_HEIGHT - 3);
        });
        bar("#f0b86070", wishes.frame, 1, 0, height);
        const power = 10 ** Math.floor(Math.log10(Math.max(40 / cell, 1))),
            step = power * ([1, 2, 5].find((m) => m * power * cell >= 40) ?? 10);
        Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center", fillStyle: "#aab0bb" });
        for (let frame = Math.ceil(range.first / step) * step; frame <= range.last; frame += step)
            pen.fillText(String(frame), (frame - range.first + 0.5) * cell, 14);
    }

    private showProgress(): void {
        const { status, tracks } = this.session,
            { simulation, progress } = status ?? {},
            button = part<HTMLButtonElement>("simulate");
        const isWanted = tracks.some((track) => this.session.missing(track));
        let line = simulation?.error && !simulation.error.includes("cancelled") ? simulation.error : "";
        if (status?.isSimulating) {
            line = `Simulating ${simulation?.solver ?? ""}`;
            if (progress) {
                const left =
                    (progress.seconds / (progress.frame - progress.from + 1)) * (progress.last - progress.frame);
                line += `: frame ${progress.frame} of ${progress.last}, ${spellTime(left)} left`;
            }
            if (simulation?.waiting?.length) line += `; then ${simulation.waiting.join(", ")}`;
        }
        fill(part("progress"), line).title = line;
        part("progress").classList.toggle("warm", !status?.isSimulating);
        Object.assign(button, {
            hidden: !tracks.length && !status?.isSimulating,
            disabled: !status?.isSimulating && !isWanted,
            className: isWanted ? "main" : "",
        });
        if (button.textContent !== (status?.isSimulating ? "Stop" : "Simulate"))
            fill(button, status?.isSimulating ? "Stop" : "Simulate");
    }
}
