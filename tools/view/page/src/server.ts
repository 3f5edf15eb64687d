// Asking the server. Addresses are relative, so they carry the token of the page's own.
import type { Overrides, SourceLine, Status } from "./replies";

export class Problem extends Error {
    constructor(
        message: string,
        readonly source: SourceLine[] = [],
    ) {
        super(message);
    }
}

export function isAbort(error: unknown): boolean {
    return error instanceof DOMException && error.name === "AbortError";
}

export type Request = { set: Overrides } & Record<string, unknown>;

const arrayTypes = { bytes: Uint8Array, floats: Float32Array, indices: Uint32Array };

/** One part of a reply, after its two sizes: see view_push_part in values.h. */
function decode(part: ArrayBuffer, textSize: number): unknown {
    const text = new TextDecoder().decode(new Uint8Array(part, 0, textSize));
    const reply = JSON.parse(
        text,
        (_, value: { array?: keyof typeof arrayTypes; offset: number; length: number } | null) =>
            typeof value?.array === "string"
                ? new arrayTypes[value.array](part, textSize + value.offset, value.length)
                : value,
    ) as { error?: string; source?: SourceLine[] };
    if (reply.error !== undefined) throw new Problem(reply.error, reply.source);
    return reply;
}

/** Reads a stream in pieces of chosen sizes. */
class Intake {
    private spare: Uint8Array = new Uint8Array();

    constructor(private readonly reader: ReadableStreamDefaultReader<Uint8Array>) {}

    /** Undefined if the stream ends first. */
    async take(size: number): Promise<ArrayBuffer | undefined> {
        const bytes = new Uint8Array(size);
        for (let filled = 0; filled < size;) {
            const piece = this.spare.length ? this.spare : (await this.reader.read()).value;
            if (!piece) return undefined;
            const used = Math.min(piece.length, size - filled);
            bytes.set(piece.subarray(0, used), filled);
            this.spare = piece.subarray(used);
            filled += used;
        }
        return bytes.buffer;
    }
}

async function post(route: string, request: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(route, { method: "POST", body: JSON.stringify(request), signal });
    if (!response.ok) throw new Problem(await response.text());
    return response;
}

/** Hears each part of the reply, with its size. Aborting cancels the server's work too. */
export async function follow<T>(
    route: string,
    request: Request,
    hear: (part: T, bytes: number) => void,
    signal?: AbortSignal,
): Promise<void> {
    const body = (await post(route, request, signal)).body;
    const intake = body && new Intake(body.getReader());
    for (let head; intake && (head = await intake.take(8));) {
        const [textSize, arraysSize] = new Uint32Array(head);
        const part = await intake.take(textSize + arraysSize);
        if (part) hear(decode(part, textSize) as T, part.byteLength);
    }
}

export async function askWithSize<T>(route: string, request: Request, signal?: AbortSignal): Promise<[T, number]> {
    let last: [T, number] | undefined;
    await follow<T>(route, request, (part, bytes) => (last = [part, bytes]), signal);
    if (!last) throw new Problem("The server gave no answer.");
    return last;
}

export async function ask<T>(route: string, request: Request, signal?: AbortSignal): Promise<T> {
    return (await askWithSize<T>(route, request, signal))[0];
}

/** For "simulate" and "stop". */
export async function command(route: string, request: object): Promise<void> {
    const refusal = await (await post(route, request)).text();
    if (refusal) throw new Problem(refusal);
}

/** Undefined if the server is out of reach. */
export async function status(): Promise<Status | undefined> {
    const response = await fetch("status").catch(() => undefined);
    return response?.ok ? (response.json() as Promise<Status>) : undefined;
}

/** One question at a time, where each makes the one before stale. */
export class Latest {
    private controller = new AbortController();

    cancel(): void {
        this.controller.abort();
    }

    next(): AbortSignal {
        this.cancel();
        this.controller = new AbortController();
        return this.controller.signal;
    }
}
