// The selected node's points, a page at a time.
import { el, fill, part, spell } from "../dom";
import type { Value } from "../replies";
import { ask, isAbort, Latest } from "../server";
import type { Session } from "../session";
import type { Tabs } from "./tabs";

interface Page {
    columns: string[];
    /** Each starts with its point's number. */
    rows: Value[][];
    total: number;
    page: number;
}

export class TablePanel {
    private readonly latest = new Latest();
    private order: { first: number; sort?: string; descending?: boolean } = { first: 1 };

    constructor(
        private readonly session: Session,
        tabs: Tabs,
    ) {
        const refresh = tabs.lazily("table", () => void this.refresh());
        session.on(["selection"], () => (this.order = { first: 1 }));
        session.on(["selection", "frame"], refresh);
    }

    private button(text: string, order: Partial<TablePanel["order"]>, disabled = false): HTMLElement {
        return el(
            "button",
            {
                disabled,
                onclick: () => {
                    this.order = { ...this.order, ...order };
                    void this.refresh();
                },
            },
            text,
        );
    }

    private show({ columns, rows, total, page }: Page): void {
        const { first, sort, descending } = this.order;
        const heading = (name: string): HTMLElement =>
            el(
                "th",
                {},
                this.button(name + (name !== sort ? "" : descending ? " ↓" : " ↑"), {
                    first: 1,
                    sort: name,
                    descending: name === sort && !descending,
                }),
            );
        fill(
            part("table"),
            el(
                "div",
                { className: "buttons" },
                this.button("Previous", { first: first - page }, first <= 1),
                this.button("Next", { first: first + page }, first + page > total),
                el(
                    "span",
                    { className: "faint" },
                    `${rows.length ? `${first} to ${first + rows.length - 1}` : "None"} of ${total.toLocaleString("en")} points`,
                ),
            ),
            el(
                "table",
                {},
                el("thead", {}, el("tr", {}, el("th", {}, "point"), ...columns.map(heading))),
                el("tbody", {}, ...rows.map((row) => el("tr", {}, ...row.map((value) => el("td", {}, spell(value)))))),
            ),
        );
    }

    private async refresh(): Promise<void> {
        const { set, wishes, selected } = this.session,
            signal = this.latest.next();
        const say = (line: string): HTMLElement => fill(part("table"), el("p", { className: "faint" }, line));
        if (!selected) return void say("Select points or a mesh, in the viewport or in the graph.");
        try {
            this.show(await ask<Page>("table", { set, frame: wishes.frame, node: selected, ...this.order }, signal));
        } catch (error) {
            if (!isAbort(error)) say((error as Error).message);
        }
    }
}
