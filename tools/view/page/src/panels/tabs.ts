// Which panel is open.
import { part } from "../dom";

export type Tab = "params" | "why" | "graph" | "table" | "plots";

export class Tabs {
    current: Tab = "params";
    private readonly buttons = [...document.querySelectorAll<HTMLElement>("[data-tab]")];
    private readonly refreshers = new Map<Tab, () => void>();

    constructor() {
        for (const button of this.buttons) button.onclick = () => this.open(button.dataset.tab as Tab);
        this.open(this.current);
    }

    open(tab: Tab): void {
        this.current = tab;
        document.body.classList.toggle("wide", tab === "graph" || tab === "table");
        for (const button of this.buttons) {
            button.ariaPressed = String(button.dataset.tab === tab);
            part(button.dataset.tab ?? "").hidden = button.dataset.tab !== tab;
        }
        this.refreshers.get(tab)?.();
    }

    /** A panel does no work while it is closed. This gives what refreshes it if it is open. */
    lazily(tab: Tab, refresh: () => void): () => void {
        this.refreshers.set(tab, refresh);
        return () => {
            if (this.current === tab) refresh();
        };
    }
}
