// What one tab is looking at, and keeping that in step with the server. Panels listen to it.
import type { Description, Overrides, Status, Track, Wishes } from "./replies";
import { ask, isAbort, Latest, status } from "./server";
import { forgetContent, Take } from "./take";

/** Milliseconds between looks at the status; and at the cache, which other processes may fill. */
const POLL = 200,
    CACHE_POLL = 2000;

export type Topic = "description" | "wishes" | "frame" | "tracks" | "status" | "selection" | "problem" | "pinned";

/** The settings on the left of the wipe. */
export interface Pinned {
    set: Overrides;
    take: Take;
    description?: Description;
    problem?: Error;
}

/** What a tab keeps through a reload. */
interface Memory {
    subject: number;
    set: Overrides;
    frame: number;
    last: number;
}

/** It is given once, so that settings which no longer load do not come back. */
function recall(subject: number): Memory | undefined {
    const memory = JSON.parse(sessionStorage.getItem(location.pathname) ?? "null") as Memory | null;
    sessionStorage.removeItem(location.pathname);
    return memory?.subject === subject ? memory : undefined;
}

function sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A script that has changed may no longer have all the names that were set, so those are dropped. */
async function describe(side: { set: Overrides }, signal?: AbortSignal): Promise<Description> {
    for (;;) {
        try {
            return await ask<Description>("describe", { set: side.set }, signal);
        } catch (error) {
            const lost = /there is no param or option '(.*?)'/.exec((error as Error).message)?.[1];
            if (lost === undefined || !(lost in side.set)) throw error;
            side.set = Object.fromEntries(Object.entries(side.set).filter(([name]) => name !== lost));
        }
    }
}

export class Session {
    set: Overrides = {};
    wishes: Wishes = { frame: 1, detail: 1, guides: {} };
    range = { first: 1, last: 1 };
    description?: Description;
    tracks: Track[] = [];
    /** Undefined while the server is out of reach. */
    status?: Status;
    /** A node's id. */
    selected?: string;
    /** Of loading the shot, or else of the last thing that was asked of it. */
    problem?: Error;
    /** The shot or its frame fails to load, so the picture is an older one. */
    isStale = false;
    readonly take = new Take((error) => this.arrive(error));
    pinned?: Pinned;

    private readonly listeners: [Topic[], () => void][] = [];
    private readonly describing = new Latest();
    private readonly surveying = new Latest();
    private isSurveying = false;
    /** Which frames the solvers of both sides had, when last surveyed. */
    private census = "";
    private isLoadable = false;
    private seen = { subject: 0, revision: 0, progress: "" };

    on(topics: Topic[], listener: () => void): void {
        this.listeners.push([topics, listener]);
    }

    private tell(topic: Topic): void {
        for (const [topics, listener] of this.listeners) if (topics.includes(topic)) listener();
    }

    /** Shows what goes wrong with some work, unless it was cancelled. */
    attempt(work: Promise<unknown>): void {
        work.catch((error: Error) => {
            if (!isAbort(error)) this.complain(error);
        });
    }

    complain(problem?: Error): void {
        this.problem = problem;
        this.tell("problem");
    }

    // ---- What the user asks for ----

    wish(changes: Partial<Wishes>, isPatient = false): void {
        const { slice, ...others } = { ...this.wishes, ...changes };
        this.wishes = { ...others, slice: slice && { ...slice, node: this.selected } };
        this.show(isPatient);
        this.tell("wishes");
    }

    /** An undefined value restores the default. */
    override(name: string, value?: string): void {
        const others = Object.entries(this.set).filter(([other]) => other !== name);
        this.set = Object.fromEntries(value === undefined ? others : [...others, [name, value]]);
        this.attempt(this.reload());
    }

    /** One that is not in the graph, such as a node of the pinned settings, leaves the selection as it is. */
    select(node?: string): void {
        if (node !== undefined && !this.description?.nodes.some(({ id }) => id === node)) return;
        this.selected = node;
        if (this.wishes.slice && this.wishes.slice.node !== node) this.wish({});
        this.tell("selection");
    }

    setLast(last: number): void {
        this.range = { ...this.range, last: Math.max(last, this.range.first) };
        this.wish({ frame: Math.min(this.wishes.frame, this.range.last) });
        this.attempt(this.survey());
    }

    togglePin(): void {
        const pinned: Pinned = { set: this.set, take: new Take((error) => this.arrivePinned(pinned, error)) };
        if (this.take.frame?.set === this.set) pinned.take.frame = this.take.frame;
        this.pinned = this.pinned ? undefined : pinned;
        void this.reloadPinned();
        this.tell("pinned");
    }

    /** With the nodes that they name as the pinned settings have them. */
    get pinnedWishes(): Wishes {
        const { alone, slice } = this.wishes,
            description = this.pinned?.description;
        const own = (id?: string): string | undefined => (description && this.counterpart(id, description)) ?? id;
        return { ...this.wishes, alone: own(alone), slice: slice && { ...slice, node: own(slice.node) } };
    }

    // ---- Loading ----

    private show(isPatient = false): void {
        if (!this.isLoadable) return;
        this.take.want(this.set, this.wishes, isPatient);
        if (this.pinned?.description) this.pinned.take.want(this.pinned.set, this.pinnedWishes, isPatient);
    }

    private arrive(error?: Error): void {
        if (this.isLoadable) this.isStale = error !== undefined;
        if (this.isLoadable && (error ?? this.problem)) this.complain(error);
        this.tell("frame");
    }

    private arrivePinned(pinned: Pinned, error?: Error): void {
        pinned.problem = error;
        this.tell("frame");
    }

    private async reloadPinned(): Promise<void> {
        const pinned = this.pinned;
        if (!pinned) return;
        pinned.description = undefined;
        try {
            pinned.description = await describe(pinned);
            if (pinned === this.pinned) pinned.take.want(pinned.set, this.pinnedWishes);
        } catch (error) {
            this.arrivePinned(pinned, error as Error);
        }
    }

    /** A node's id changes with its arguments, so it is found again by its name, or by its type and line. */
    private counterpart(id: string | undefined, next: Description): string | undefined {
        const old = this.description?.nodes.find((node) => node.id === id);
        if (!old) return undefined;
        if (id === this.description?.guest) return next.guest;
        return (
            next.nodes.find((node) => node.id === id) ??
            next.nodes.find((node) => old.name !== undefined && node.name === old.name) ??
            next.nodes.findLast((node) => node.type === old.type && node.place === old.place)
        )?.id;
    }

    /** With `start`, it is of a new subject. */
    private async reload(start?: { frame?: number; last?: number }): Promise<void> {
        this.isLoadable = false;
        this.surveying.cancel();
        const next = await describe(this, this.describing.next()).catch((error: Error) => {
            this.isStale ||= !isAbort(error);
            throw error;
        });
        const old = start ? undefined : this.description;
        if (next.first !== old?.first || next.last !== old.last) {
            const [first, last] = this.status?.frames ?? [next.first, next.last];
            const frame = start?.frame ?? (old ? this.wishes.frame : first);
            this.range = { first: Math.min(first, frame), last: Math.max(start?.last ?? last, frame) };
            this.wishes = { ...this.wishes, frame };
        }
        const alone = old ? this.counterpart(this.wishes.alone, next) : next.guest;
        this.selected = old ? this.counterpart(this.selected, next) : next.guest;
        this.description = next;
        this.isLoadable = true;
        this.complain();
        this.wish({ alone });
        this.tell("description");
        this.tell("selection");
        await this.take.rest(); // the picture comes first, where cores are few
        if (this.description === next) await this.survey();
    }

    private async findTracks(signal?: AbortSignal): Promise<{ tracks: Track[]; census: string }> {
        const tracksOf = async (set: Overrides): Promise<Track[]> =>
            (
                await ask<{ tracks: Track[] }>(
                    "timeline",
                    { set, frame: this.range.first, last: this.range.last },
                    signal,
                )
            ).tracks;
        const tracks = await tracksOf(this.set),
            pinned = this.pinned?.take.isIncomplete ? await tracksOf(this.pinned.set).catch(() => []) : [];
        return { tracks, census: String([...tracks, ...pinned].map(({ frames }) => frames.length)) };
    }

    /** Finds which frames the solvers have, and floats the bodies. */
    private async survey(): Promise<void> {
        const signal = this.surveying.next();
        const find = async (): Promise<void> => {
            ({ tracks: this.tracks, census: this.census } = await this.findTracks(signal));
            const ends = this.tracks
                .filter((track) => !track.isQuick)
                .map((track) => track.frames.at(-1)?.frame ?? -Infinity);
            if (!this.status?.frames) this.range = { ...this.range, last: Math.max(this.range.last, ...ends) };
            this.tell("tracks");
            if (this.take.isIncomplete || this.pinned?.take.isIncomplete) this.show(true);
        };
        this.isSurveying = true;
        try {
            await find();
            if (!this.tracks.some((track) => track.isQuick && this.missing(track))) return;
            await ask("float", { set: this.set, frame: this.range.first, last: this.range.last }, signal);
            await find();
        } finally {
            this.isSurveying &&= signal.aborted;
        }
    }

    /** How many frames a solver lacks, up to the last of the range. */
    missing(track: Track): number {
        return (
            Math.max(this.range.last - track.first + 1, 0) -
            track.frames.filter(({ frame }) => frame <= this.range.last).length
        );
    }

    private hear(news: Status): void {
        const progress = JSON.stringify([news.isSimulating, news.simulation, news.progress]);
        const seen = this.seen;
        this.seen = { ...news, progress: this.isSurveying ? seen.progress : progress };
        if (news.revision !== seen.revision) {
            forgetContent();
            const start = news.subject !== seen.subject ? (recall(news.subject) ?? news) : undefined;
            if (start) this.set = { ...start.set };
            this.attempt(this.reload(start));
            void this.reloadPinned();
        } else if (this.seen.progress !== seen.progress && this.isLoadable) {
            this.attempt(this.survey());
        }
    }

    /** It keeps the last settings that loaded. */
    remember(): void {
        if (!this.take.frame) return;
        const memory: Memory = {
            subject: this.seen.subject,
            set: this.take.frame.set,
            frame: this.wishes.frame,
            last: this.range.last,
        };
        sessionStorage.setItem(location.pathname, JSON.stringify(memory));
    }

    /** What goes wrong here is left for a survey to report. */
    private async watchCache(): Promise<never> {
        const isIdle = (): boolean => this.isLoadable && !this.isSurveying && this.status?.isSimulating === false;
        for (;;) {
            await sleep(CACHE_POLL);
            if (!isIdle() || document.hidden || !(this.tracks.length || this.pinned)) continue;
            const found = await this.findTracks().catch(() => undefined);
            if (found && found.census !== this.census && isIdle()) this.attempt(this.survey());
        }
    }

    async run(): Promise<never> {
        void this.watchCache();
        for (;;) {
            this.status = await status();
            if (this.status) this.hear(this.status);
            this.tell("status");
            await sleep(this.status ? POLL : 10 * POLL);
        }
    }
}
