// Path-tracing the view, and saving pictures and movies.
import { download, fill, part, spellTime } from "../dom";
import type { Picture } from "../replies";
import { follow, Latest, type Request } from "../server";
import type { Pinned, Session } from "../session";
import type { View } from "../view";

const WIDEST = 1280,
    SAMPLES = 32;

function canvasOf({ pixels, width, height }: Picture): OffscreenCanvas {
    const image = new ImageData(width, height),
        channels = pixels.length / (width * height);
    for (let i = 0; i < image.data.length; i++)
        image.data[i] = i % 4 < channels ? pixels[(i >> 2) * channels + (i % 4)] : 255;
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
}

export class Darkroom {
    private readonly traced = part<HTMLCanvasElement>("traced");
    private readonly tracing = new Latest();
    private readonly filming = new Latest();
    /** What is being traced, or has been. Any change to it ends that. */
    private subject?: string;
    /** Of the present settings, and of the pinned ones. */
    private pictures: (OffscreenCanvas | undefined)[] = [];

    constructor(
        private readonly session: Session,
        private readonly view: View,
    ) {
        part("trace").onclick = () => (this.subject ? this.stopTracing() : session.attempt(this.trace()));
        part("save-picture").onclick = () => this.savePicture();
        part("wipe").addEventListener("pointermove", () => this.paint());
        const check = (): void => {
            if (this.subject && this.subject !== this.describeView()) this.stopTracing();
        };
        view.onChange.push(check);
        session.on(["wishes"], check);
        session.on(["description"], () => this.stopTracing());
        const dialog = part<HTMLDialogElement>("movie");
        part("open-movie").onclick = () => {
            part<HTMLInputElement>("movie-first").valueAsNumber = session.range.first;
            part<HTMLInputElement>("movie-last").valueAsNumber = session.range.last;
            dialog.returnValue = "";
            dialog.showModal();
        };
        dialog.onclose = () => {
            if (dialog.returnValue === "make") session.attempt(this.film());
        };
    }

    private order(side: Session | Pinned, width: number, samples: number): Request {
        const { frame, alone } = side === this.session ? this.session.wishes : this.session.pinnedWishes;
        const camera = this.view.rig.asArguments(side.take.frame?.plan);
        return {
            set: side.set,
            frame,
            alone,
            camera,
            width,
            height: Math.max(Math.round(width / this.view.aspect), 1),
            samples,
        };
    }

    private describeView(): string {
        return JSON.stringify([this.order(this.session, WIDEST, SAMPLES), this.session.pinned?.set]);
    }

    private get fileName(): string {
        return this.session.description?.path.replace(/.*\//, "").replace(/\.\w+$/, "") ?? "shot";
    }

    stop(): void {
        this.filming.cancel();
        this.stopTracing();
    }

    private stopTracing(): void {
        if (this.subject) fill(part("activity"));
        this.tracing.cancel();
        this.subject = undefined;
        this.pictures = [];
        this.paint();
    }

    private paint(): void {
        const [present, pinned] = this.pictures,
            { width = 1, height = 1 } = present ?? pinned ?? {};
        const edge = this.session.pinned ? Math.round(this.view.wipe * width) : 0;
        const pen = Object.assign(this.traced, { width, height, hidden: !present && !pinned }).getContext("2d");
        if (present) pen?.drawImage(present, edge, 0, width - edge, height, edge, 0, width - edge, height);
        if (pinned) pen?.drawImage(pinned, 0, 0, edge, height, 0, 0, edge, height);
        part("trace").ariaPressed = String(this.subject !== undefined);
    }

    /** With a wipe, both sides first get a rough picture. */
    private async trace(): Promise<void> {
        const { pinned } = this.session,
            signal = this.tracing.next(),
            width = Math.min(this.view.viewport.canvas.clientWidth, WIDEST);
        let line = "Rendering";
        this.filming.cancel();
        this.subject = this.describeView();
        this.paint();
        fill(part("activity"), `${line}…`);
        try {
            for (const samples of pinned ? [2, SAMPLES] : [SAMPLES]) {
                for (const [index, side] of (pinned ? [this.session, pinned] : [this.session]).entries()) {
                    await follow<Picture>(
                        "render",
                        this.order(side, width, samples),
                        (picture) => {
                            this.pictures[index] = canvasOf(picture);
                            this.paint();
                            const taken = Math.round(picture.samples);
                            line =
                                `${taken} sample${taken === 1 ? "" : "s"} a pixel in ${spellTime(picture.seconds)}, ` +
                                (picture.notDenoised ? `not denoised: ${picture.notDenoised}` : "denoised");
                            fill(part("activity"), `Rendering: ${line}`);
                        },
                        signal,
                    );
                }
            }
            fill(part("activity"), `Rendered: ${line}`);
        } catch (error) {
            if (!signal.aborted) this.stopTracing();
            throw error;
        }
    }

    private savePicture(): void {
        const name = `${this.fileName}.${String(this.session.wishes.frame).padStart(4, "0")}.png`;
        (this.traced.hidden ? this.view.viewport.canvas : this.traced).toBlob((blob) => blob && download(blob, name));
    }

    private async film(): Promise<void> {
        const [first, last, width, samples] = ["first", "last", "width", "samples"].map((name) =>
            Number(part<HTMLInputElement>(`movie-${name}`).value),
        );
        const count = last - first + 1,
            since = performance.now(),
            signal = this.filming.next();
        if (count < 1) throw new Error("A movie must not end before it starts.");
        this.stopTracing();
        fill(part("activity"), "Making the movie… Esc stops it.");
        try {
            await follow<{ done?: number; movie?: Uint8Array<ArrayBuffer> }>(
                "movie",
                { ...this.order(this.session, width, samples), frame: first, count },
                ({ done = count, movie }) => {
                    const left = ((performance.now() - since) / 1000 / done) * (count - done);
                    fill(
                        part("activity"),
                        `Making the movie: ${done} of ${count} frames, ${spellTime(left)} left. Esc stops it.`,
                    );
                    if (movie) download(new Blob([movie], { type: "video/mp4" }), `${this.fileName}.mp4`);
                },
                signal,
            );
        } finally {
            fill(part("activity"));
        }
    }
}
