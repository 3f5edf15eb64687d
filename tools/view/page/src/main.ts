// Puts the page together, and binds its keys.
import { fill, part } from "./dom";
import { Darkroom } from "./panels/darkroom";
import { GraphPanel } from "./panels/graph";
import { ParamsPanel } from "./panels/params";
import { startPlots } from "./panels/plots";
import { TablePanel } from "./panels/table";
import { Tabs } from "./panels/tabs";
import { Timeline } from "./panels/timeline";
import { startToolbar } from "./panels/toolbar";
import { WhyPanel } from "./panels/why";
import { Session } from "./session";
import { View } from "./view";

/** A key presses the button that has this id. */
const buttonsByKey: Record<string, string | undefined> = {
    " ": "play",
    arrowleft: "step-back",
    arrowright: "step-on",
    home: "to-start",
    c: "shot-camera",
    f: "frame-selection",
    v: "arrows",
    d: "domains",
    o: "colliders",
    w: "pin",
    r: "trace",
    s: "save-picture",
};

function bindKeys(session: Session, darkroom: Darkroom): void {
    document.addEventListener("keydown", (event) => {
        const key = event.key.toLowerCase(),
            button = buttonsByKey[key],
            target = event.target as Element;
        const isTyping =
            target.matches("input[type=text], input[type=number], dialog *") ||
            (target.matches("input, select") && key.length > 1);
        if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
        if (button) part(button).click();
        else if (key === "end") session.wish({ frame: session.range.last });
        else if (key === "a")
            session.wish({ alone: session.wishes.alone === session.selected ? undefined : session.selected });
        else if (key === "escape" && session.problem) session.complain();
        else if (key === "escape") darkroom.stop();
        else return;
        event.preventDefault();
    });
}

function start(): void {
    const session = new Session(),
        view = new View(session),
        tabs = new Tabs();
    const darkroom = new Darkroom(session, view);
    new Timeline(session);
    new ParamsPanel(session);
    new GraphPanel(session, tabs);
    new TablePanel(session, tabs);
    startPlots(session, tabs);
    new WhyPanel(session, view, tabs);
    startToolbar(session, view);
    bindKeys(session, darkroom);
    window.addEventListener("pagehide", () => session.remember());
    Object.assign(window, { brine: { session, view } }); // for the browser's console
    void session.run();
}

try {
    start();
} catch (error) {
    fill(
        part("problem"),
        `This browser cannot show the viewer, which needs WebGL 2: ${(error as Error).message}`,
    ).hidden = false;
}
