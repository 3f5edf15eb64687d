// A click in the viewport: the values there, and the nodes that made them.
import { el, fill, part, spell } from "../dom";
import type { Probe } from "../replies";
import { ask, Latest } from "../server";
import type { Session } from "../session";
import type { View } from "../view";
import type { Tabs } from "./tabs";

function reasonRow(session: Session, { depth, name, input, value, note, place, node }: Probe["reasons"][number]): HTMLElement {
    const isNamed = input !== undefined && !["input", "surfaces"].includes(input), isSkipped = value === undefined;
    const row = el("button", { className: isSkipped ? "reason skipped" : "reason", title: [name, note, place].filter(Boolean).join(", ") },
        el("span", {}, isNamed && el("span", { className: "faint" }, `${input}: `), name),
        el("span", {}, isSkipped ? note : spell(value, 3)), el("span", {}, place?.replace(/.*:/, ":")));
    row.style.paddingLeft = `${Math.min(8 * depth, 120)}px`;
    row.onclick = () => session.select(node ?? session.selected);
    return row;
}

export function startWhy(session: Session, view: View, tabs: Tabs): void {
    const panel = part("why"), latest = new Latest();
    const invite = (): HTMLElement => fill(panel, el("p", { className: "faint" }, "Click on the water, or on anything else, to see why it is there."));
    invite();
    view.onPick = (pick, isPinned) => {
        const frame = (isPinned ? session.pinned?.take : session.take)?.frame, signal = latest.next();
        view.mark(pick?.position, isPinned);
        session.select(isPinned ? undefined : pick?.item.node);
        if (!pick || !frame) return void invite();
        if (tabs.current !== "graph") tabs.open("why");
        const eye = ["surface", "waves"].includes(pick.item.recipe.form) ? pick.eye : undefined;
        const request = { set: frame.set, frame: frame.wishes.frame, node: pick.item.node, position: pick.position, eye };
        session.attempt(ask<Probe>("probe", request, signal).then((probe) => {
            view.mark(probe.position, isPinned);
            fill(panel, el("h2", {}, `${pick.item.name}, on frame ${frame.wishes.frame}`),
                el("table", {}, ...probe.values.map(({ name, value }) => el("tr", {}, el("th", {}, name), el("td", {}, spell(value))))),
                el("h2", {}, probe.tree ? "What it is made from" : "What made the value"),
                ...probe.reasons.map((reason) => reasonRow(session, reason)), el("pre", {}, probe.tree));
        }));
    };
}
