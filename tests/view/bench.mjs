// tools/bench viewer: prints CSV. Each time is the median of five.
import { ask, brine, enterScratchFolder, launchBrowser, openPage, serve } from "./harness.mjs";

enterScratchFolder();
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
const report = (name, times, target = "") => console.log(`${name},${median(times).toFixed(0)},${target}`);
const browser = await launchBrowser();
const LAPTOP = [1366, 768];

async function firstPicture() {
    const [loaded, drawn] = [[], []];
    for (let run = 0; run < 5; run++) {
        const page = await browser.newPage({ viewport: { width: LAPTOP[0], height: LAPTOP[1] } }),
            since = Date.now();
        await page.addInitScript(() => {
            window.addEventListener("load", () =>
                window.brine.session.on(["frame"], () => (window.loaded ??= Date.now())),
            );
            document.addEventListener("drawn", () => (window.drawn ??= Date.now()));
        });
        const server = await serve("boat/shot.lua", "--set", "trail=0");
        await page.goto(server.url);
        await page.waitForFunction(() => window.drawn, null, { polling: 100 });
        loaded.push((await page.evaluate(() => window.loaded)) - since);
        drawn.push((await page.evaluate(() => window.drawn)) - since);
        await page.close();
        await server.stop();
    }
    report("first_picture", drawn, 2000);
    report("first_picture_without_drawing", loaded);
}

/** As the page does, it asks only for the content that the frame before did not have. */
async function boatFrames() {
    const { url, stop } = await serve("boat/shot.lua", "--set", "trail=0"),
        still = new Set();
    const fetchFrame = async (frame) => {
        const since = performance.now(),
            { items } = await ask(url, "plan", { frame, detail: 1, guides: {} });
        await Promise.all(
            items.map(({ recipe }) => {
                const key = JSON.stringify(recipe),
                    isNew = !still.has(key);
                if (!recipe.time) still.add(key);
                return isNew && ask(url, "content", { recipe });
            }),
        );
        return performance.now() - since;
    };
    await fetchFrame(2);
    for (const [name, target] of [
        ["boat_frame_unseen", 250],
        ["boat_frame_seen", 40],
    ]) {
        const times = [];
        for (const frame of [8, 12, 16, 20, 24]) times.push(await fetchFrame(frame));
        report(name, times, target);
    }
    await stop();
}

async function windChange() {
    const server = await serve("sea/shot.lua"),
        { page, settle } = await openPage(browser, server.url, LAPTOP),
        times = [];
    for (const wind of [6, 8, 10, 14, 16]) {
        await page.waitForFunction(() => window.brine.session.take.frame?.things.some(({ item }) => item.pose), null, {
            polling: 100,
        });
        await settle();
        times.push(
            await page.getByLabel("wind slider").evaluate(
                (slider, wind) =>
                    new Promise((resolve) => {
                        const { session } = window.brine,
                            since = performance.now();
                        let loaded;
                        session.on(["frame"], () => (loaded ??= performance.now() - since));
                        document.addEventListener(
                            "drawn",
                            ({ detail }) => detail.set.wind === wind && resolve([performance.now() - since, loaded]),
                        );
                        Object.assign(slider, { value: wind }).dispatchEvent(new Event("input"));
                    }),
                String(wind),
            ),
        );
    }
    report(
        "wind_change",
        times.map(([drawn]) => drawn),
        200,
    );
    report(
        "wind_change_without_drawing",
        times.map(([, loaded]) => loaded),
    );
    console.error(
        `The browser drew ${(await page.evaluate(() => window.brine.view.viewport.isSoftware)) ? "in software" : "on a GPU"}.`,
    );
    await page.close();
    await server.stop();
}

brine(["new", "open_ocean", "sea"]);
brine(["new", "boat_wake", "boat"]);
brine(["sim", "boat/shot.lua", "--frames", "1-24", "--set", "trail=0"]);
console.log("case,milliseconds,target");
await firstPicture();
await boatFrames();
await windChange();
await browser.close();
