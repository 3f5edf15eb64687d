// A click in the viewport: the values there, and the nodes that made them.
import { el, fill, part, spell } from "../dom";
import type { Pick } from "../gl/viewport";
import type { Probe } from "../replies";
import { ask, Latest } from "../server";
import type { Session } from "../session";
import type { View } from "../view";
import type { Tabs } from "./tabs";

function verdictOf({ value, note, adds }: Probe["reasons"][number]): string | undefined {
    if (adds !== undefined) return adds ? `adds ${spell(adds, 3)}` : "adds nothing";
    return value === undefined ? note : spell(value, 3);
}

function reasonRow(session: Session, reason: Probe["reasons"][number]): HTMLElement {
    const { depth, name, input, value, note, adds, place, node } = reason;
    const isNamed = input !== undefined && !["input", "surfaces"].includes(input),
        isIdle = adds === 0 || (value === undefined && note !== undefined);
    const row = el(
        "button",
        { className: isIdle ? "reason skipped" : "reason", title: [name, note, place].filter(Boolean).join(", ") },
        el("span", {}, isNamed && el("span", { className: "faint" }, `${input}: `), name),
        el("span", {}, verdictOf(reason)),
        el("span", {}, place?.replace(/.*:/, ":")),
    );
    row.style.paddingLeft = `${Math.min(8 * depth, 120)}px`;
    row.onclick = () => session.select(node ?? session.selected);
    return row;
}

export class WhyPanel {
    private readonly latest = new Latest();
    /** What the answer is true of. */
    private subject?: string;

    constructor(
        private readonly session: Session,
        private readonly view: View,
        private readonly tabs: Tabs,
    ) {
        view.onPick = (picks, isPinned) => {
            if (picks.length) return session.attempt(this.answer(picks[0], picks, isPinned));
            session.select();
            this.clear();
        };
        session.on(["description"], () => this.clear());
        session.on(["wishes", "pinned"], () => {
            if (this.subject !== undefined && this.subject !== this.describeSubject()) this.clear();
        });
        this.clear();
    }

    private describeSubject(): string {
        const { wishes, pinned } = this.session;
        return JSON.stringify([wishes.frame, wishes.alone, pinned?.set]);
    }

    private clear(): void {
        this.latest.cancel();
        this.subject = undefined;
        this.view.mark();
        fill(
            part("why"),
            el("p", { className: "faint" }, "Click on the water, or on anything else, to see why it is there."),
        );
    }

    private async answer(pick: Pick, picks: Pick[], isPinned: boolean): Promise<void> {
        const { session, view } = this,
            { item, position } = pick,
            frame = (isPinned ? session.pinned : session)?.take.frame;
        if (!frame) return;
        this.subject = this.describeSubject();
        view.mark(position, isPinned);
        session.select(item.node);
        if (this.tabs.current !== "graph") this.tabs.open("why");
        const eye = ["surface", "waves"].includes(item.recipe.form) ? pick.eye : undefined;
        const probe = await ask<Probe>(
            "probe",
            { set: frame.set, frame: frame.wishes.frame, node: item.node, position, eye },
            this.latest.next(),
        );
        const others = picks
            .filter((other) => other !== pick)
            .map((other) =>
                el("button", { onclick: () => session.attempt(this.answer(other, picks, isPinned)) }, other.item.name),
            );
        view.mark(probe.position, isPinned);
        fill(
            part("why"),
            el("h2", {}, `${item.name}, on frame ${frame.wishes.frame}`),
            el(
                "table",
                {},
                ...probe.values.map(({ name, value }) => el("tr", {}, el("th", {}, name), el("td", {}, spell(value)))),
            ),
            others.length > 0 &&
                el("div", { className: "buttons" }, el("span", { className: "faint" }, "Also here"), ...others),
            el("h2", {}, probe.isGeometry ? "What it is made from" : "What made the value"),
            ...probe.reasons.map((reason) => reasonRow(session, reason)),
        );
    }
}
