// The controls of what the viewport shows.
import { fill, offer, part } from "../dom";
import type { Geometry } from "../replies";
import type { Session } from "../session";
import type { View } from "../view";

/** The inputs of solvers that each button shows. */
const guides = { domains: ["domain", "region", "emitter", "sink"], colliders: ["collider"] };

function colorChoices(session: Session): [string, string][] {
    const frame = session.take.frame;
    const attributes = frame?.things.flatMap(({ item, content }) =>
        item.recipe.form === "geometry" && !item.guide ? (content as Geometry).attributes : [],
    );
    const names = new Set([
        ...(frame?.plan.channels ?? []),
        ...(attributes ?? []),
        ...(session.wishes.color ? [session.wishes.color] : []),
    ]);
    return [["", "Shaded"], ...[...names].sort().map((name): [string, string] => [name, name])];
}

export function startToolbar(session: Session, view: View): void {
    const color = part<HTMLSelectElement>("color"),
        axis = part<HTMLSelectElement>("slice");
    const share = part<HTMLInputElement>("slice-share"),
        detail = part<HTMLSelectElement>("detail");
    color.onchange = () => session.wish({ color: color.value || undefined });
    detail.onchange = () => session.wish({ detail: Number(detail.value) });
    axis.onchange = share.oninput = () =>
        session.wish({ slice: axis.value ? { axis: Number(axis.value), share: share.valueAsNumber } : undefined });
    part("arrows").onclick = () => session.wish({ arrows: session.wishes.arrows ? undefined : true });
    part("shot-camera").onclick = () => view.rig.lookThroughShot(session.take.frame);
    part("frame-selection").onclick = () => view.frameSelection();
    part("pin").onclick = () => session.togglePin();
    for (const [id, inputs] of Object.entries(guides)) {
        part(id).onclick = () => {
            const shown = Object.keys(session.wishes.guides),
                others = shown.filter((name) => !inputs.includes(name));
            const next = others.length < shown.length ? others : [...others, ...inputs];
            session.wish({ guides: Object.fromEntries(next.map((name) => [name, true])) });
        };
    }

    const refresh = (): void => {
        const { wishes, pinned, description } = session,
            name = description?.path.split("/").at(-1) ?? "Brine";
        const pressed = {
            arrows: wishes.arrows,
            pin: pinned,
            "shot-camera": view.rig.isShots,
            domains: "domain" in wishes.guides,
            colliders: "collider" in wishes.guides,
        };
        for (const [id, state] of Object.entries(pressed)) part(id).ariaPressed = String(Boolean(state));
        offer(color, colorChoices(session), wishes.color ?? "");
        share.hidden = !wishes.slice;
        fill(part("title"), name);
        document.title = `${name} · Brine`;
    };
    session.on(["wishes", "description"], refresh);
    view.onChange.push(refresh);
}
