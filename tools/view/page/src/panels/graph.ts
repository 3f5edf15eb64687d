// The nodes, laid out, with their costs and help.
import dagre from "@dagrejs/dagre";
import { el, fill, part, spell, spellTime, svg } from "../dom";
import type { Description, GraphNode } from "../replies";
import { ask, Latest } from "../server";
import type { Session } from "../session";
import type { Tabs } from "./tabs";

/** More would take seconds to lay out, and could not be read. */
const MOST_NODES = 300;
/** Of a node. The widths are the least, and leave room for its costs. */
const HEIGHT = 34,
    WIDTH = 100,
    SOLVER_WIDTH = 140;

interface Cost {
    node: string;
    nanoseconds?: number;
    bytes: number;
}

interface Point {
    x: number;
    y: number;
}

/** Breadth first from the roots. */
function nearest(description: Description, selected?: string): GraphNode[] {
    const byId = new Map(description.nodes.map((node) => [node.id, node]));
    const kept = new Set([selected, description.guest, ...description.outputs.map((output) => output.node)]);
    for (const id of kept)
        for (const input of byId.get(id ?? "")?.inputs ?? []) if (kept.size < MOST_NODES) kept.add(input.node);
    return description.nodes.filter((node) => description.nodes.length <= MOST_NODES || kept.has(node.id));
}

function curveThrough(points: Point[]): string {
    return points
        .map(({ x, y }, index) => {
            const next = points.at(index + 1);
            return !index ? `M${x} ${y}` : next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
        })
        .join("");
}

function shorten(text: string): string {
    return text.length > 26 ? `${text.slice(0, 25)}…` : text;
}

/** A line keeps its indent as it wraps. */
function wrapped(text: string): HTMLElement[] {
    return text.split("\n").map((line) => {
        const element = el("pre", {}, line.trimStart() || " ");
        element.style.paddingLeft = `${line.length - line.trimStart().length}ch`;
        return element;
    });
}

/** Squeezes it if it is too long. */
function write(element: SVGTextElement, text: string, room: number): void {
    fill(element, text).removeAttribute("textLength");
    if (element.getComputedTextLength() > room) element.setAttribute("textLength", String(room));
}

/** Where the diagram starts along one axis: with a place at a share of the room, unless that leaves a gap at an end. */
function startFor(place: number, share: number, length: number, room: number): number {
    return length < room ? (room - length) / 2 : Math.min(Math.max(share * room - place, room - length), 0);
}

export class GraphPanel {
    private readonly diagram = part("diagram");
    private readonly content = svg("g", {});
    private readonly costing = new Latest();
    private readonly helping = new Latest();
    private boxes = new Map<string, Point & { width: number; element: SVGElement }>();
    private laidOut?: Description;
    private costsKey = "";
    private size = { width: 1, height: 1 };
    /** The diagram's place in the panel. */
    private sight = { x: 0, y: 0, zoom: 0 };

    constructor(
        private readonly session: Session,
        private readonly tabs: Tabs,
    ) {
        fill(this.diagram, svg("svg", {}, this.content));
        session.on(
            ["description", "selection"],
            tabs.lazily("graph", () => this.refresh()),
        );
        session.on(["tracks", "frame"], () => {
            if (tabs.current === "graph" && !session.take.isBusy) session.attempt(this.showCosts());
        });
        this.diagram.addEventListener("pointermove", (event) => {
            if (event.buttons)
                this.look(this.sight.x + event.movementX, this.sight.y + event.movementY, this.sight.zoom);
        });
        this.diagram.addEventListener(
            "wheel",
            (event) => {
                const { left, top } = this.diagram.getBoundingClientRect(),
                    { x, y, zoom } = this.sight;
                const by = Math.min(Math.max(zoom * Math.exp(-0.0015 * event.deltaY), 0.03), 2.5) / zoom,
                    across = event.x - left,
                    down = event.y - top;
                this.look(across + (x - across) * by, down + (y - down) * by, zoom * by);
                event.preventDefault();
            },
            { passive: false },
        );
    }

    private look(x: number, y: number, zoom: number): void {
        this.sight = { x, y, zoom };
        this.content.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
    }

    /** Low in the pane, since what a node is made from lies above it. */
    private reveal({ x, y }: Point, zoom: number): void {
        const { width, height } = this.size,
            { clientWidth, clientHeight } = this.diagram;
        this.look(
            startFor(x * zoom, 0.5, width * zoom, clientWidth),
            startFor(y * zoom, 0.85, height * zoom, clientHeight),
            zoom,
        );
    }

    private fit(): void {
        const { width, height } = this.size;
        this.reveal(
            { x: width / 2, y: height / 2 },
            Math.min(this.diagram.clientWidth / width, this.diagram.clientHeight / height, 1.2),
        );
    }

    private boxFor(node: GraphNode, title: string, { x, y, width }: Point & { width: number }): SVGElement {
        const box = svg(
            "g",
            { "data-node": node.id, transform: `translate(${x - width / 2} ${y - HEIGHT / 2})` },
            svg("title", {}, `${node.title}  ${node.place}`),
            svg("rect", { class: "box", width, height: HEIGHT, rx: 5 }),
            svg("rect", { class: "cost", x: 3, y: HEIGHT - 4, height: 2.5, width: 0 }),
            svg("text", { x: 8, y: 15 }, title),
            svg("text", { class: "faint", x: 8, y: 27, lengthAdjust: "spacingAndGlyphs" }),
        );
        box.classList.toggle("param", node.type === "param");
        box.addEventListener("click", () => this.session.select(node.id));
        box.addEventListener("dblclick", () => this.session.wish({ alone: node.id }));
        return box;
    }

    private layOut(description: Description): void {
        const nodes = nearest(description, this.session.selected),
            graph = new dagre.graphlib.Graph();
        const outputs = new Map(description.outputs.map(({ name, node }) => [node, name]));
        const titleOf = (node: GraphNode): string =>
            shorten(
                node.name === undefined && outputs.has(node.id) ? `${outputs.get(node.id)} (${node.type})` : node.title,
            );
        graph.setGraph({ rankdir: "TB", nodesep: 14, ranksep: 26, edgesep: 6, marginx: 12, marginy: 12 });
        for (const node of nodes)
            graph.setNode(node.id, {
                width: Math.max(7.2 * titleOf(node).length + 16, node.family === "Solvers" ? SOLVER_WIDTH : WIDTH),
                height: HEIGHT,
            });
        for (const node of nodes)
            for (const input of node.inputs)
                if (graph.hasNode(input.node)) graph.setEdge(input.node, node.id, { name: input.name });
        dagre.layout(graph);
        this.boxes = new Map(
            nodes.map((node) => {
                const place = graph.node(node.id) as Point & { width: number },
                    element = this.boxFor(node, titleOf(node), place);
                element.classList.toggle("output", outputs.has(node.id));
                return [node.id, { ...place, element }];
            }),
        );
        fill(
            this.content,
            ...graph.edges().map((edge) => {
                const { points, name } = graph.edge(edge) as { points: Point[]; name: string };
                return svg(
                    "path",
                    { d: curveThrough(points), "data-ends": `${edge.v} ${edge.w}` },
                    svg("title", {}, name),
                );
            }),
            ...[...this.boxes.values()].map(({ element }) => element),
        );
        this.size = graph.graph() as { width: number; height: number };
        this.laidOut = description;
        this.costsKey = "";
    }

    private refresh(): void {
        const { description, selected = "" } = this.session;
        if (!description) return;
        if (description !== this.laidOut || (selected && !this.boxes.has(selected))) this.layOut(description);
        for (const [id, { element }] of this.boxes) element.classList.toggle("selected", id === selected);
        for (const edge of this.content.querySelectorAll("path"))
            edge.classList.toggle("near", selected !== "" && (edge.dataset.ends?.includes(selected) ?? false));
        const isFirst = this.sight.zoom === 0;
        if (isFirst) this.fit();
        const chosen = this.boxes.get(
                selected || (isFirst && this.sight.zoom < 0.6 ? description.outputs[0].node : ""),
            ),
            { x, y, zoom } = this.sight;
        const isInSight =
            chosen &&
            Math.abs((2 * (x + chosen.x * zoom)) / this.diagram.clientWidth - 1) < 1 &&
            Math.abs((2 * (y + chosen.y * zoom)) / this.diagram.clientHeight - 1) < 1;
        if (chosen && (!isInSight || (isFirst && zoom < 0.6))) this.reveal(chosen, Math.max(zoom, 0.8));
        this.session.attempt(this.showNode(description));
        this.session.attempt(this.showCosts());
    }

    private async showNode(description: Description): Promise<void> {
        const { session } = this,
            node = description.nodes.find(({ id }) => id === session.selected),
            signal = this.helping.next();
        const fit = el("button", { onclick: () => this.fit() }, "Fit the graph");
        if (!node) {
            const hidden = description.nodes.length - this.boxes.size;
            fill(
                part("node"),
                el("div", { className: "buttons" }, fit),
                el(
                    "p",
                    { className: "faint" },
                    "Select a node for its help, or double-click to see it alone. Drag to move, and scroll to zoom. " +
                        "A field's cost is its time for each sample of an output, and a solver's its time for a frame." +
                        (hidden ? ` ${hidden} more nodes lie upstream: select one at the edge to go on.` : ""),
                ),
            );
            return;
        }
        const { call, help, kind } = await ask<{ call: string; help: string; kind: string }>(
            "help",
            { set: session.set, node: node.id },
            signal,
        );
        fill(
            part("node"),
            el("b", {}, node.title),
            el(
                "div",
                { className: "buttons" },
                kind !== "other" &&
                    el("button", { title: "(A)", onclick: () => session.wish({ alone: node.id }) }, "Show alone"),
                kind === "geometry" && el("button", { onclick: () => this.tabs.open("table") }, "Points"),
                fit,
            ),
            ...wrapped(call),
            el("h2", {}, node.family),
            ...wrapped(help),
        );
    }

    private async showCosts(): Promise<void> {
        const { set, wishes, tracks, take } = this.session;
        const key = JSON.stringify([set, take.frame?.plan.waiting, tracks.map((track) => track.frames.length > 1)]);
        if (key === this.costsKey) return;
        this.costsKey = key;
        const { costs } = await ask<{ costs: Cost[] }>("costs", { set, frame: wishes.frame }, this.costing.next());
        const most = Math.max(...costs.map((cost) => cost.nanoseconds ?? 0)),
            byId = new Map(costs.map((cost) => [cost.node, cost]));
        for (const [id, { element, width }] of this.boxes) {
            const { nanoseconds, bytes = 0 } = byId.get(id) ?? {},
                frames = tracks.find((track) => track.node === id)?.frames;
            const pace =
                frames?.length && frames.reduce((sum, each) => sum + (each.statistics.seconds ?? 0), 0) / frames.length;
            const words = [
                pace
                    ? `${spellTime(pace)} a frame`
                    : nanoseconds !== undefined && `${spell(Math.ceil(nanoseconds))} ns`,
                bytes > 1e5 && `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`,
            ];
            element.classList.toggle("solver", frames !== undefined);
            element
                .querySelector(".cost")
                ?.setAttribute("width", String(nanoseconds ? ((width - 6) * nanoseconds) / most : 0));
            write(element.querySelector(".faint") as SVGTextElement, words.filter(Boolean).join(", "), width - 16);
        }
    }
}
