// Loading the frames of a shot, with one set of overrides.
import type { Content, Item, Overrides, Plan, Recipe, Sky, Wishes } from "./replies";
import { ask, askWithSize, isAbort } from "./server";

const KEPT_BYTES = 768e6;
/** Milliseconds. A frame that is no longer wanted may take this long, so that scrubbing shows something. */
const PATIENCE = 400;

/** Content by its recipe, the longest unused first. */
const kept = new Map<string, [Content, number]>();
let keptBytes = 0;
let era = 0;

/** For when a file has changed. */
export function forgetContent(): void {
    kept.clear();
    keptBytes = 0;
    era++;
}

async function contentOf(recipe: Recipe, set: Overrides, signal: AbortSignal): Promise<Content> {
    const key = era + JSON.stringify(recipe);
    const entry = kept.get(key) ?? (await askWithSize<Content>("content", { set, recipe }, signal));
    if (!kept.delete(key)) keptBytes += entry[1];
    kept.set(key, entry);
    for (const [oldest, [, bytes]] of kept) {
        if (keptBytes <= KEPT_BYTES) break;
        kept.delete(oldest);
        keptBytes -= bytes;
    }
    return entry[0];
}

export interface Frame {
    /** It rises when a file changes, or the prompt sends something. */
    era: number;
    set: Overrides;
    wishes: Wishes;
    plan: Plan;
    sky: Sky;
    things: { item: Item; content: Content }[];
}

/** An output that cannot be made is named among the plan's problems, and the others are shown. */
async function load(set: Overrides, wishes: Wishes, signal: AbortSignal): Promise<Frame> {
    const ownEra = era,
        plan = await ask<Plan>("plan", { set, ...wishes }, signal);
    const thingFor = async (item: Item): Promise<Frame["things"]> => {
        try {
            return [{ item, content: await contentOf(item.recipe, set, signal) }];
        } catch (error) {
            if (isAbort(error)) throw error;
            plan.problems.push(`${item.name}: ${(error as Error).message}`);
            return [];
        }
    };
    const [sky, ...things] = await Promise.all([contentOf(plan.sky, set, signal), ...plan.items.map(thingFor)]);
    return { era: ownEra, set, wishes, plan, sky: sky as Sky, things: things.flat() };
}

export class Take {
    /** The last that loaded. It stays after an error. */
    frame?: Frame;
    private wanted?: { set: Overrides; wishes: Wishes };
    private loading?: { controller: AbortController; since: number; frame: Promise<Frame> };

    constructor(private readonly onChange: (error?: Error) => void) {}

    get isBusy(): boolean {
        return this.loading !== undefined;
    }

    /** Whether more simulated frames might change what it shows. */
    get isIncomplete(): boolean {
        const plan = this.frame?.plan;
        return this.isBusy || !plan?.camera || plan.waiting.length > 0;
    }

    /** Until the frame that is loading has come, or failed. */
    async rest(): Promise<void> {
        await this.loading?.frame.catch(() => undefined);
    }

    /** Only the latest wish counts. A patient one lets the frame that is loading finish, however long it takes. */
    want(set: Overrides, wishes: Wishes, isPatient = false): void {
        this.wanted = { set, wishes };
        const stale = this.loading;
        if (!stale) void this.work();
        else if (!isPatient) setTimeout(() => stale.controller.abort(), stale.since + PATIENCE - performance.now());
    }

    private async work(): Promise<void> {
        for (let next; (next = this.wanted);) {
            this.wanted = undefined;
            const controller = new AbortController();
            this.loading = {
                controller,
                since: performance.now(),
                frame: load(next.set, next.wishes, controller.signal),
            };
            let failure: Error | undefined;
            try {
                this.frame = await this.loading.frame;
            } catch (error) {
                failure = error as Error;
            }
            this.loading = undefined;
            if (!isAbort(failure)) this.onChange(failure);
            if (this.isBusy) return; // the listener has asked for more
        }
    }
}
