// Making elements. Strings only ever become text, so no name from a graph or a file can be markup.
import type { Value } from "./replies";

type Child = Node | string | false | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]> = {},
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    return fill(Object.assign(document.createElement(tag), properties), ...children);
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return fill(element, ...children);
}

/** Replaces what an element holds. */
export function fill<T extends Element>(element: T, ...children: Child[]): T {
    element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
    return element;
}

/** An element of index.html. */
export function part<T extends Element = HTMLElement>(id: string): T {
    return document.getElementById(id) as Element as T;
}

/** Leaves the list alone if it is the same, so that one which is open stays so. */
export function offer(select: HTMLSelectElement, choices: [value: string, text: string][], chosen: string): void {
    if (JSON.stringify([...select.options].map((option) => [option.value, option.text])) !== JSON.stringify(choices))
        fill(select, ...choices.map(([value, text]) => el("option", { value }, text)));
    select.value = chosen;
}

export function spell(value: Value | undefined, digits = 4): string {
    if (Array.isArray(value)) return value.map((each) => spell(each, digits)).join(", ");
    if (value === undefined) return "";
    if (value === null) return "not finite";
    const wholeDigits = Math.floor(Math.log10(Math.abs(value))) + 1;
    return String(
        Number.isInteger(value) ? value : Number(value.toPrecision(Math.min(Math.max(digits, wholeDigits + 2), 15))),
    );
}

export function spellTime(seconds: number): string {
    return seconds < 90
        ? `${Number(seconds.toPrecision(2))} s`
        : seconds < 5400
          ? `${Math.round(seconds / 60)} min`
          : `${(seconds / 3600).toFixed(1)} h`;
}

export function download(blob: Blob, name: string): void {
    const href = URL.createObjectURL(blob);
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Calls `move` as the pointer goes down on an element, and as it is dragged. */
export function onDrag(element: HTMLElement, move: (event: PointerEvent) => void): void {
    element.addEventListener("pointerdown", (event) => {
        element.setPointerCapture(event.pointerId);
        move(event);
    });
    element.addEventListener("pointermove", (event) => {
        if (element.hasPointerCapture(event.pointerId)) move(event);
    });
}
