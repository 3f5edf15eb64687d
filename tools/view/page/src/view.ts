// The viewport, with what lies over it: notes, the legend, the wipe and errors.
import * as THREE from "three";
import { el, fill, onDrag, part, spell } from "./dom";
import { Rig } from "./gl/rig";
import { hullOf } from "./gl/stage";
import { type Pick, type Side, Viewport } from "./gl/viewport";
import { setLine } from "./panels/params";
import type { Geometry, Triple } from "./replies";
import { Problem } from "./server";
import type { Session } from "./session";
import type { Frame } from "./take";

/** Milliseconds without a change, after which the picture is drawn in full. */
const REST = 250;
/** The pixels that a pointer may stray in a click. */
const SLACK = 4;

function warningsOf(frame?: Frame): string[] {
    const { problems = [], waiting = [] } = frame?.plan ?? {};
    return [...problems, ...(waiting.length ? [`Not simulated on this frame: ${waiting.join(", ")}`] : [])];
}

function thinningOf(frame?: Frame): string[] {
    return (frame?.things ?? []).flatMap(({ item, content }) => {
        const { total, position } = content as Partial<Geometry>,
            shown = (position?.length ?? 0) / 3;
        return total !== undefined && shown < total
            ? [`${item.name}: ${shown.toLocaleString("en")} of ${total.toLocaleString("en")} points`]
            : [];
    });
}

/** A line that is true of only one side of a wipe says which. */
function bySide(left: string[], right: string[]): string[] {
    return [
        ...left.map((line) => (right.includes(line) ? line : `Left: ${line}`)),
        ...right.filter((line) => !left.includes(line)).map((line) => `Right: ${line}`),
    ];
}

export class View {
    readonly viewport = new Viewport(part("canvas"));
    readonly rig = new Rig(this.viewport.canvas, () => this.change());
    /** The share of the width that pinned settings have. */
    wipe = 0.5;
    /** These hear of anything that changes the picture, and of a click on it. */
    readonly onChange: (() => void)[] = [];
    onPick: (picks: Pick[], isPinned: boolean) => void = () => undefined;
    private marked?: { position: Triple; isPinned: boolean };
    private wanted?: "quick" | "full";
    private isDrawing = false;
    private resting = 0;

    constructor(private readonly session: Session) {
        session.on(["frame", "pinned"], () => this.showFrame());
        session.on(["frame", "pinned", "status", "wishes"], () => this.showNotes());
        session.on(["problem"], () => this.showProblem());
        new ResizeObserver(() => this.change()).observe(this.viewport.canvas);
        onDrag(part("wipe"), (event) => {
            const box = this.viewport.canvas.getBoundingClientRect();
            this.wipe = Math.min(Math.max((event.clientX - box.left) / box.width, 0.01), 0.99);
            this.redraw();
        });
        this.hearClicks();
    }

    get aspect(): number {
        return Math.max(this.viewport.canvas.clientWidth, 1) / Math.max(this.viewport.canvas.clientHeight, 1);
    }

    /** Pinned settings that fail show nothing, since an older picture would make a false comparison. */
    private get pinnedFrame(): Frame | undefined {
        const pinned = this.session.pinned;
        return pinned?.problem ? undefined : pinned?.take.frame;
    }

    private side(isPinned: boolean): Side {
        const stage = isPinned ? this.pinnedFrame && this.viewport.pinnedStage : this.viewport.stage;
        return { stage, camera: this.rig.project(this.aspect, stage?.frame?.plan), share: isPinned ? this.wipe : 1 };
    }

    private hearClicks(): void {
        const canvas = this.viewport.canvas;
        let start = { x: 0, y: 0 };
        canvas.addEventListener("pointerdown", (event) => (start = event));
        canvas.addEventListener("click", (event) => {
            if (Math.hypot(event.x - start.x, event.y - start.y) > SLACK) return;
            const isPinned = this.session.pinned !== undefined && event.offsetX < this.wipe * canvas.clientWidth;
            this.onPick(this.viewport.pick(this.side(isPinned), event.offsetX, event.offsetY), isPinned);
        });
    }

    /** Frames the selection if it is drawn, or else all that has an end. */
    frameSelection(): void {
        const { stage } = this.viewport,
            selected = this.session.selected;
        const tests = [
            (item: Pick["item"]) => item.node === selected,
            (item: Pick["item"]) => !item.isEndless,
            () => true,
        ];
        const test = tests.find((each) => !stage.bounds(each).isEmpty()) ?? tests[0];
        this.rig.frame(
            stage.bounds(test),
            stage.things.some(({ item }) => test(item) && (item.pose ?? item.recipe.time) !== undefined),
            this.aspect,
        );
    }

    mark(position?: Triple, isPinned = false): void {
        this.marked = position && { position, isPinned };
        this.placeMarker();
    }

    // ---- Drawing ----

    private showFrame(): void {
        const { take, pinned } = this.session,
            { stage, pinnedStage } = this.viewport;
        const before = stage.frame;
        if (take.frame) stage.show(take.frame);
        if (this.pinnedFrame) pinnedStage.show(this.pinnedFrame);
        this.rig.follow(take.frame);
        part("wipe").hidden = !pinned;
        fill(part("wipe-left"), setLine(pinned?.set ?? {}) || "defaults");
        fill(part("wipe-right"), setLine(take.frame?.set ?? {}) || "defaults");
        this.showLegend();
        if (
            before?.wishes.alone !== take.frame?.wishes.alone &&
            take.frame?.wishes.alone &&
            !stage.things.some(({ item }) => item.isEndless)
        )
            this.frameSelection();
        this.change();
    }

    /** Both sides of a wipe share it. */
    private showLegend(): void {
        const { stage, pinnedStage } = this.viewport,
            stages = this.pinnedFrame ? [stage, pinnedStage] : [stage];
        const legends = stages.flatMap(({ legend }) => legend ?? []);
        part("legend").hidden = !legends.length;
        if (!legends.length) return;
        const [low, high] = hullOf(...legends.map(({ range }) => range));
        for (const each of stages) each.colorOver([low, high]);
        fill(
            part("legend"),
            el("b", {}, legends[0].name),
            spell(low, 3),
            el("i", { className: low < 0 && high > 0 ? "signed" : "" }),
            spell(high, 3),
        );
    }

    private change(): void {
        for (const listener of this.onChange) listener();
        this.redraw();
    }

    redraw(): void {
        part("wipe").style.left = `${100 * this.wipe}%`;
        this.request("quick");
        clearTimeout(this.resting);
    }

    private request(quality: "quick" | "full"): void {
        this.wanted = quality;
        this.viewport.canvas.ariaBusy = "true";
        if (!this.isDrawing) requestAnimationFrame(() => void this.draw());
        this.isDrawing = true;
    }

    /** It waits for the GPU, so that a slow one does not fall ever further behind. */
    private async draw(): Promise<void> {
        const isRough = this.wanted === "quick" && this.viewport.isSoftware,
            frame = this.viewport.stage.frame;
        this.wanted = undefined;
        this.viewport.draw(this.session.pinned ? [this.side(false), this.side(true)] : [this.side(false)], isRough);
        this.placeMarker();
        await this.viewport.settle();
        this.isDrawing = false;
        if (frame) document.dispatchEvent(new CustomEvent("drawn", { detail: frame }));
        const next = this.wanted as "quick" | "full" | undefined;
        if (next) this.request(next);
        else if (isRough) this.resting = setTimeout(() => this.request("full"), REST);
        else this.viewport.canvas.ariaBusy = "false";
    }

    private placeMarker(): void {
        const seen =
                this.marked &&
                new THREE.Vector3(...this.marked.position).project(this.side(this.marked.isPinned).camera),
            marker = part("marker");
        marker.hidden = !seen || Math.abs(seen.z) > 1;
        if (seen) Object.assign(marker.style, { left: `${50 + 50 * seen.x}%`, top: `${50 - 50 * seen.y}%` });
    }

    // ---- Words ----

    private showNotes(): void {
        const { take, pinned, status, description, wishes } = this.session;
        const alone = description?.nodes.find((node) => node.id === wishes.alone);
        const linesOf = (find: (frame?: Frame) => string[]): string[] =>
            pinned ? bySide(find(this.pinnedFrame), find(take.frame)) : find(take.frame);
        const thinned = linesOf(thinningOf);
        const warnings = [
            ...(status ? status.warnings : ["The server is out of reach. Is brine view still running?"]),
            ...(this.session.isStale && take.frame ? ["This is the last picture that loaded."] : []),
            ...(pinned?.problem ? [`Left: ${pinned.problem.message}`] : []),
            ...linesOf(warningsOf),
        ];
        const key = JSON.stringify([alone?.id, thinned, warnings]),
            notes = part("notes");
        notes.ariaBusy = String(take.isBusy);
        if (notes.dataset.key === key) return;
        notes.dataset.key = key;
        fill(
            notes,
            alone &&
                el(
                    "div",
                    {},
                    `Alone: ${alone.title}`,
                    el("button", { onclick: () => this.session.wish({ alone: undefined }) }, "Show all"),
                ),
            ...warnings.map((line) => el("div", { className: "warm" }, line)),
            ...thinned.map((line) => el("div", { className: "faint" }, line)),
        );
    }

    private showProblem(): void {
        const problem = this.session.problem,
            source = problem instanceof Problem ? problem.source : [];
        part("problem").hidden = !problem;
        fill(
            part("problem"),
            el("p", {}, problem?.message),
            ...source.map((line) =>
                el(
                    "pre",
                    { className: line.isAtFault ? "fault" : "" },
                    `${String(line.number).padStart(4)}  ${line.text}`,
                ),
            ),
        );
    }
}
