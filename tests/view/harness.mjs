// Starting the viewer on a graph, and a browser on its page.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const { chromium } = createRequire(new URL("../../tools/view/page/", import.meta.url))("playwright-core");
export const program = process.env.BRINE_PROGRAM;
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const running = new Set();

/** Makes an empty folder the current one, until the process ends. */
export function enterScratchFolder() {
    const folder = mkdtempSync(join(tmpdir(), "brine-view-"));
    process.chdir(folder);
    process.on("exit", () => {
        for (const child of running) child.kill("SIGKILL");
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    });
}

export function writeGraph(path, body) {
    writeFileSync(path, `local b = require "brine"\n${body}\n`);
    return path;
}

export function brine(words, input = "") {
    return execFileSync(program, words, { input, encoding: "utf8", stdio: "pipe" });
}

/** Runs a command that prints the viewer's address first. `stop` gives its exit status. */
export async function start(words, { env = {}, input } = {}) {
    const child = spawn(program, words, {
        env: { ...process.env, DISPLAY: undefined, WAYLAND_DISPLAY: undefined, ...env },
    });
    const ended = once(child, "exit");
    let errors = "";
    running.add(child);
    child.stderr.on("data", (text) => (errors += text));
    if (input) child.stdin.write(input);
    const said = await Promise.race([once(child.stdout, "data"), ended.then(() => Promise.reject(new Error(errors)))]);
    const stop = async () => {
        if (input) child.stdin.end();
        else child.kill("SIGINT");
        const [status] = await ended;
        if (status !== 0) throw new Error(`brine ended with ${status}: ${errors}`);
    };
    return { url: String(said).trim(), child, stop };
}

export const serve = (graph, ...flags) => start(["view", graph, "--no-browser", ...flags]);

/** The JSON of the reply's last part, with its size in `bytes`. */
export async function ask(url, route, request, signal) {
    const response = await fetch(url + route, {
        method: "POST",
        body: JSON.stringify({ set: {}, ...request }),
        signal,
    });
    const all = Buffer.from(await response.arrayBuffer());
    let reply;
    for (let at = 0; at < all.length; at += 8 + all.readUInt32LE(at) + all.readUInt32LE(at + 4))
        reply = JSON.parse(all.subarray(at + 8, at + 8 + all.readUInt32LE(at)));
    return { ...reply, bytes: all.length };
}

export function launchBrowser() {
    return chromium.launch({
        executablePath:
            process.env.BRINE_CHROMIUM ??
            execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
        args: [
            "--enable-unsafe-swiftshader",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ],
    });
}

/** `complaints` gathers the console's errors and warnings, and any request for what is not the viewer's. */
export async function openPage(browser, url, [width, height] = [1000, 600]) {
    const page = await browser.newPage({ viewport: { width, height } }),
        complaints = [];
    page.setDefaultTimeout(120000);
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on(
        "request",
        (request) =>
            request.url().startsWith(url) || request.url().startsWith("blob:") || complaints.push(request.url()),
    );
    page.on("console", (message) => {
        if (["error", "warning"].includes(message.type()) && !message.text().includes("GPU stall"))
            complaints.push(message.text());
    });
    await page.goto(url);
    const until = (test, argument) => page.waitForFunction(test, argument, { polling: 50 });
    /** Until what was asked for has been drawn in full. */
    const settle = () =>
        until(() => {
            const { take, wishes, set, pinned } = window.brine.session;
            return (
                take.frame?.wishes === wishes &&
                take.frame.set === set &&
                !take.isBusy &&
                !pinned?.take.isBusy &&
                (!pinned || pinned.description || pinned.problem) &&
                document.getElementById("canvas").ariaBusy === "false"
            );
        });
    return { page, complaints, until, settle };
}
