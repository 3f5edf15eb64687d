// The viewer's page, driven in Chromium as a person would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test, { after } from "node:test";
import { brine, enterScratchFolder, launchBrowser, openPage, serve, sleep, start, writeGraph } from "./harness.mjs";

enterScratchFolder();
const browser = await launchBrowser();
after(() => browser.close());

const near = (actual, expected, tolerance) =>
    assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
const numbersIn = (text) => text.split(",").map(Number);

/** Runs a test on the page of a server that is starting, which must leave the console clean. */
async function visit(starting, drive) {
    const server = await starting,
        tab = await openPage(browser, server.url),
        { page } = tab;
    const box = () => page.locator("#canvas").boundingBox();
    const tools = {
        ...tab,
        server,
        /** Red, green and blue at shares of a canvas's width and height. */
        pixel: (x, y, id = "canvas") =>
            page.evaluate(
                ([x, y, id]) => {
                    const source = document.getElementById(id),
                        pen = new OffscreenCanvas(1, 1).getContext("2d");
                    pen.drawImage(
                        source,
                        Math.floor(x * source.width),
                        Math.floor(y * source.height),
                        1,
                        1,
                        0,
                        0,
                        1,
                        1,
                    );
                    return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
                },
                [x, y, id],
            ),
        clickAt: async (x, y) =>
            page.mouse.click((await box()).x + x * (await box()).width, (await box()).y + y * (await box()).height),
        valueOf: async (name) => numbersIn(await page.locator(`#why tr:has(th:text-is("${name}")) td`).innerText()),
        type: async (selector, text) => {
            await page.fill(selector, text);
            await page.locator(selector).evaluate((input) => input.blur());
        },
        set: async (name, text) => {
            await page.click("[data-tab=params]");
            await page.getByLabel(name, { exact: true }).fill(text);
            await page.getByLabel(name, { exact: true }).blur();
            await tab.settle();
        },
        /** The node whose box in the graph has this text. */
        select: async (hasText) => {
            await page.click("[data-tab=graph]");
            await page.locator("[data-node]", { hasText }).dispatchEvent("click");
        },
        eye: () => page.evaluate(() => window.brine.view.rig.camera.position.toArray()),
        things: () =>
            page.evaluate(() =>
                window.brine.view.viewport.stage.things.map(({ item, object }) => `${item.name} ${object.type}`),
            ),
        saved: async (action) => {
            const [download] = await Promise.all([page.waitForEvent("download"), action()]);
            await download.saveAs(download.suggestedFilename());
            return download.suggestedFilename();
        },
    };
    try {
        await tab.settle();
        await drive(tools);
        assert.deepEqual(tab.complaints, []);
    } finally {
        await page.close();
        await server.stop();
    }
}

const isRed = ([red, green, blue]) => red > 1.5 * green && red > 1.5 * blue;

const BALL = `local size = b.param("size", 1, { unit = "m", min = 0.5, max = 3 })
local ball = b.sphere { radius = size }:with_channel("heat", b.position().x)
local far = b.sphere { center = { 0, 0, -30 }, radius = 0.1 }
local paint = b.option("paint", "red", { choices = { "red", "blue" } }) == "red" and { 0.8, 0.02, 0.02 } or { 0.02, 0.02, 0.8 }
return { ball = ball | far, scene = { camera = { position = { 0, 0, 9 }, look_at = 0 },
                                      materials = { ball = { kind = "solid", color = paint } } } }`;

test("the camera orbits, pans, zooms, frames and goes back to the shot's", () =>
    visit(serve(writeGraph("ball.lua", BALL.replace("ball | far", "ball"))), async ({ page, settle, pixel, eye }) => {
        assert.deepEqual(await eye(), [0, 0, 9]);
        const radius = Math.tan(Math.asin(1 / 9)) / Math.tan((25 * Math.PI) / 180) / 2; // of the picture's width
        assert.ok(isRed(await pixel(0.5 + 0.95 * radius, 0.5)) && !isRed(await pixel(0.5 + 1.05 * radius, 0.5)));
        const drag = async (button) => {
            await page.mouse.move(300, 250);
            await page.mouse.down({ button });
            await page.mouse.move(400, 280, { steps: 3 });
            await page.mouse.up({ button });
        };
        await drag("left");
        near(Math.hypot(...(await eye())), 9, 1e-6);
        assert.ok((await eye())[0] < -1);
        assert.equal(await page.getAttribute("#shot-camera", "aria-pressed"), "false");
        await page.mouse.wheel(0, 500);
        await sleep(100);
        assert.ok(Math.hypot(...(await eye())) > 9.1);
        await drag("right");
        await settle();
        assert.ok(!isRed(await pixel(0.5, 0.5)));
        await page.keyboard.press("f");
        await settle();
        assert.ok(isRed(await pixel(0.5, 0.5)) && isRed(await pixel(0.5, 0.3)));
        await page.keyboard.press("c");
        assert.deepEqual(await eye(), [0, 0, 9]);
    }));

test("a click tells why, and the graph shows any node alone", () =>
    visit(serve(writeGraph("ball.lua", BALL)), async ({ page, settle, clickAt, valueOf, things, until }) => {
        await clickAt(0.55, 0.45);
        const position = await valueOf("position");
        near(Math.hypot(...position), 1, 2e-3);
        near(position[0] / (9 - position[2]), 0.1 * Math.tan((25 * Math.PI) / 180), 2e-3);
        near((await valueOf("heat"))[0], position[0], 1e-3);
        assert.match(await page.locator(".reason", { hasText: "far (sphere)" }).innerText(), /no effect/);
        await page.click("[data-tab=graph]");
        await until(() => /\d ns/.test(document.getElementById("diagram").textContent));
        await page.locator("[data-node]", { hasText: "far (sphere)" }).click();
        await page.getByText("radius = 0.1").waitFor();
        assert.match(await page.innerText("#node"), /b\.sphere[^]*radius: /);
        await page.getByText("Show alone").click();
        await settle();
        assert.deepEqual(await things(), ["far Mesh"]);
        await clickAt(0.5, 0.5);
        await page.click("[data-tab=why]");
        await page.getByText("far, on frame 1").waitFor();
        near((await valueOf("position"))[2], -29.9, 2e-3);
        await page.getByText("Show all").click();
        await settle();
        assert.deepEqual(await things(), ["ball Mesh"]);
    }));

test("params have controls, a wipe compares them, and saving reloads", () =>
    visit(serve(writeGraph("ball.lua", BALL), "--set", "size=1.5"), async ({ page, settle, pixel, type, until }) => {
        assert.deepEqual(await page.getByLabel("size slider").evaluate(({ min, max, value }) => [min, max, value]), [
            "0.5",
            "3",
            "1.5",
        ]);
        assert.equal(await page.innerText(".param small"), "m, above 0");
        await page.keyboard.press("w");
        await page.getByLabel("paint", { exact: true }).selectOption("blue");
        await type("#param-0", "2");
        await settle();
        assert.equal(await page.innerText("#set-line"), "--set paint=blue --set size=2");
        assert.ok(isRed(await pixel(0.45, 0.5)) && isRed((await pixel(0.55, 0.5)).reverse()));
        await page.locator("#wipe").dragTo(page.locator("#canvas"), { targetPosition: { x: 600, y: 100 } });
        await settle();
        assert.ok(isRed(await pixel(0.55, 0.5)));
        await page.click("#pin");
        await page.getByLabel("Reset paint").click();
        await settle();

        writeGraph("ball.lua", BALL.replace("radius = 0.1", "radios = 0.1"));
        assert.match(await page.innerText("#problem .fault"), /^\s*4\s+local far .*radios/);
        assert.match(await page.innerText("#problem p"), /ball\.lua:4:.*did you mean 'radius'/);
        assert.ok(isRed(await pixel(0.5, 0.5)));
        writeGraph("ball.lua", BALL.replace(/b\.param.*/, "0.2"));
        await page.locator("#problem").waitFor({ state: "hidden" });
        await until(() => !("size" in window.brine.session.take.frame.set));
        await settle();
        assert.ok(isRed(await pixel(0.5, 0.5)) && !isRed(await pixel(0.56, 0.5)));
        assert.equal(await page.innerText("#set-line"), "Nothing is set.");
    }));

const TANK = `local rock = b.sphere { center = { 0.3, -0.4, 0 }, radius = 0.15 }
local water = b.liquid { initial = b.box { size = { 0.4, 0.8, 1 }, center = { -0.3, -0.1, 0 } }, domain = b.box { size = 1 },
                         collider = rock, voxel = 0.08, gravity = b.vector(0, -b.param("g", 9.81), 0) }
local drops = b.particle_solver { emission = 2e4 * rock:mask {}, velocity = { 0, 2, 0 } }
return { surface = water:offset(b.param("fat", 0)), drops = drops, mist = b.as_density(b.sphere { center = { 0, 0.8, 0 }, radius = 0.2 }:mask {} * 20),
         settings = { last_frame = 6, fps = 12 }, scene = { camera = { position = { 0, 0.2, 4 }, look_at = { 0, 0.2, 0 } } } }`;

test("the timeline simulates, plays and plots, and says what a change would run again", () =>
    visit(serve(writeGraph("tank.lua", TANK)), async ({ page, settle, type, until, things, server }) => {
        const wouldRun = async (names) =>
            until(
                (names) =>
                    String(
                        [...document.querySelectorAll("#consequences .warm")].map((cell) => cell.textContent).sort(),
                    ) === names,
                names,
            );
        const other = await openPage(browser, server.url, [500, 400]);
        await wouldRun("drops,water");
        assert.match(await page.innerText("#notes"), /Not simulated on this frame: surface, drops/);
        await page.click("#simulate");
        await other.page.close();
        await wouldRun("");
        await until(() => !window.brine.session.take.frame.plan.waiting.length);
        await type("#frame", "4");
        await page.keyboard.press("ArrowRight");
        await settle();
        assert.equal(await page.evaluate(() => window.brine.session.take.frame.plan.time), 4 / 12);
        assert.deepEqual(await things(), ["surface Mesh", "drops Points", "mist Mesh"]);
        await page.click("#ruler", { position: { x: 5, y: 5 } });
        assert.equal(await page.inputValue("#frame"), "1");

        await page.keyboard.press(" ");
        const frames = await page.evaluate(async () => {
            const sighting = async (frame) => {
                while (window.brine.session.wishes.frame !== frame)
                    await new Promise((resolve) => setTimeout(resolve, 1));
                return performance.now();
            };
            const since = await sighting(2);
            await sighting(5);
            return (((await sighting(2)) - since) / 1000) * 12;
        });
        near(frames, 6 * Math.max(Math.round(frames / 6), 1), 1); // whole loops, even if a slow machine misses one
        await page.keyboard.press(" ");

        await type("#frame", "6");
        await page.click("[data-tab=plots]");
        await page.getByLabel("Solver").selectOption({ label: "water (liquid)" });
        near(
            Number(
                await page
                    .locator(".plot", { hasText: /^volume/ })
                    .locator("b")
                    .innerText(),
            ),
            0.4 * 0.8,
            0.03,
        );
        await page.click("[data-tab=params]");
        await page.getByLabel("fat", { exact: true }).fill("0.01");
        await page.keyboard.press("Tab");
        await settle();
        await wouldRun("");
        await page.getByLabel("g", { exact: true }).fill("3");
        await page.keyboard.press("Tab");
        await wouldRun("water");
        assert.match(await page.innerText("#consequences"), /6 frames, about [^]*In the cache: drops/);

        await type("#last", "5000");
        await page.click("#simulate");
        await until(() =>
            /Simulating \w+: frame \d+ of 5000, .* left/.test(document.getElementById("progress").textContent),
        );
        await page.getByRole("button", { name: "Stop" }).click();
        await page.getByRole("button", { name: "Simulate" }).waitFor();
    }));

test("colours, arrows, slices, guides, fog and the table", () =>
    visit(serve(writeGraph("tank.lua", TANK)), async ({ page, settle, pixel, things, type, clickAt, valueOf }) => {
        const [fog, sky] = [await pixel(0.5, 0.25), await pixel(0.2, 0.25)];
        assert.ok(Math.abs(fog[0] - sky[0]) + Math.abs(fog[2] - sky[2]) > 10, `${fog} is ${sky}`);
        await type("#frame", "3");
        await page.keyboard.press("d");
        await page.keyboard.press("o");
        await settle();
        assert.deepEqual((await things()).slice(3), ["domain LineSegments", "rock Mesh"]);
        await page.selectOption("#color", "age");
        await page.click("#arrows");
        await settle();
        near(Number((await page.innerText("#legend")).split("\n").at(-1)), 2 / 12, 0.01);
        assert.ok((await things()).includes("drops LineSegments"));
        await page.selectOption("#color", "");
        await page.selectOption("#slice", "3");
        await settle();
        assert.ok((await things()).includes("surface LineSegments"));
        await clickAt(0.62, 0.6);
        near((await valueOf("position"))[2], 0, 0.06);

        await page.click("[data-tab=graph]");
        await page.locator("[data-node]", { hasText: "drops" }).click();
        await page.getByRole("button", { name: "Points" }).click();
        const total = brine(["repl", "tank.lua", "--frame", "3"], "spreadsheet(drops)").match(/(\d+) points/)[1];
        await page.getByText(`1 to 50 of ${total} points`).waitFor();
        await page.getByRole("button", { name: "age" }).click();
        await page.getByRole("button", { name: "age ↑" }).waitFor();
        const column = (await page.locator("#table th").allInnerTexts()).indexOf("age ↑") + 1;
        const ages = (await page.locator(`#table td:nth-child(${column})`).allInnerTexts()).map(Number);
        assert.deepEqual(
            ages,
            [...ages].sort((a, b) => a - b),
        );
    }));

test("one key renders the view, and pictures and movies are saved", () =>
    visit(serve(writeGraph("ball.lua", BALL), "--frames", "1-3"), async ({ page, pixel, saved, until, settle }) => {
        await page.setViewportSize({ width: 560, height: 400 });
        await page.keyboard.press("w");
        await page.getByLabel("paint", { exact: true }).selectOption("blue");
        await settle();
        await page.keyboard.press("r");
        await until(() => /^Rendered: .* samples a pixel/.test(document.getElementById("activity").textContent));
        assert.ok(isRed(await pixel(0.45, 0.5, "traced")) && isRed((await pixel(0.55, 0.5, "traced")).reverse()));
        const picture = await saved(() => page.keyboard.press("s"));
        assert.equal(picture, "ball.0001.png");
        assert.equal(readFileSync(picture).readUInt32BE(16), 260);
        await page.mouse.move(100, 200);
        await page.mouse.wheel(0, 300);
        await page.locator("#traced").waitFor({ state: "hidden" });
        await page.click("#open-movie");
        assert.match(await page.innerText("#movie"), /slices.* the wipe are left out/);
        await page.fill("#movie-width", "64");
        const movie = await saved(() => page.click("#make-movie"));
        const facts = execFileSync("ffprobe", [
            "-v",
            "error",
            "-show_entries",
            "stream=width,nb_frames",
            "-of",
            "csv=p=0",
            movie,
        ]);
        assert.equal(String(facts).trim(), "64,3");
    }));

const HEAT = `local ball = b.sphere { radius = b.param("size", 1) }:with_channel("heat", b.param("k", 1) * (b.position().y + 1))
return { ball = ball, scene = { camera = { position = { 0, 0, b.param("distance", 5) }, look_at = 0 },
                                materials = { ball = { kind = "solid", color = { 0.8, 0.02, 0.02 } } } } }`;

test("the sides of a wipe share one range of colours", () =>
    visit(serve(writeGraph("heat.lua", HEAT)), async ({ page, pixel, set }) => {
        await page.selectOption("#color", "heat");
        await page.keyboard.press("w");
        await set("k", "10");
        const [left, right] = [await pixel(0.48, 0.3), await pixel(0.52, 0.3)];
        assert.ok(right[1] > 2 * left[1], `${left} is like ${right}`);
        await set("k", "0.1");
        near(Number((await page.innerText("#legend")).split("\n").at(-1)), 2, 0.02);
    }));

test("each side of a wipe has its own camera, and its own node alone", () =>
    visit(
        serve(
            writeGraph(
                "heat.lua",
                HEAT.replace("ball = ball", "ball = ball | b.box { size = 0.5, center = { -1.6, 0, 0 } }"),
            ),
        ),
        async ({ page, settle, pixel, set, clickAt, valueOf, select }) => {
            await page.keyboard.press("w");
            await set("distance", "20");
            assert.ok(isRed(await pixel(0.35, 0.5)) && !isRed(await pixel(0.65, 0.5)));
            await clickAt(0.35, 0.5);
            near(Math.hypot(...(await valueOf("position"))), 1, 2e-3);
            near(parseFloat(await page.locator("#marker").evaluate(({ style }) => style.left)), 35, 0.5);
            await set("size", "0.8");
            await select("ball (with_channel)");
            await page.keyboard.press("a");
            await settle();
            near(await page.evaluate(() => window.brine.view.viewport.pinnedStage.bounds(() => true).min.x), -1, 0.02);
        },
    ));

test("the left of a wipe tells what it lacks", () =>
    visit(
        serve(writeGraph("tank.lua", TANK), "--cache", "left", "--set", "g=5"),
        async ({ page, until, set, pixel, settle }) => {
            await page.keyboard.press("w");
            await set("g", "6");
            await page.click("#simulate");
            await until(() => !window.brine.session.take.frame.plan.waiting.length);
            assert.match(await page.innerText("#notes"), /^Left: Not simulated on this frame: surface/);
            writeGraph("tank.lua", `assert(b.option("g", 9.81) > 5.5, "too light")\n${TANK}`);
            await page.getByText(/^Left: .*too light/).waitFor();
            await settle();
            assert.ok(Math.max(...(await pixel(0.2, 0.2))) < 40);
            writeGraph("tank.lua", TANK.replace('b.param("g", 9.81)', "6"));
            await page.locator("#wipe-left", { hasText: "defaults" }).waitFor();
            await page.getByText("too light").waitFor({ state: "hidden" });
        },
    ));

test("the slice is of the selected field", () =>
    visit(
        serve(
            writeGraph(
                "ball.lua",
                BALL.replace("return { ", "return { dots = b.scatter { b.torus {} }, ").replace(
                    "ball | far",
                    "far | ball:offset(0.1)",
                ),
            ),
        ),
        async ({ page, settle, select }) => {
            const sliced = async () => {
                await settle();
                return page.evaluate(() =>
                    window.brine.view.viewport.stage.things
                        .filter(({ item }) => item.recipe.form === "slice")
                        .map(({ item }) => item.name),
                );
            };
            await page.selectOption("#slice", "3");
            assert.deepEqual(await sliced(), ["ball"]);
            await select("far (sphere)");
            assert.deepEqual(await sliced(), ["far"]);
            await select("dots");
            assert.deepEqual(await sliced(), ["ball"]);
        },
    ));

const GLASS = `local fog = b.as_density(b.sphere { center = { 2.5, 0, 0 } }:mask {} * 3)
return { surface = b.sphere { radius = b.param("size", 0.5) }, glass = b.sphere {} - b.sphere { radius = 0.9 }, mist = fog,
         wall = b.box { size = { 9, 9, 1 }, center = { 0, 0, -3 } },
         scene = { camera = { position = { 0, 0, 9 }, look_at = 0 }, materials = { glass = "glass", wall = "solid" } } }`;

test("a click reaches fog, and water in a glass; and its answer goes when it is stale", () =>
    visit(serve(writeGraph("glass.lua", GLASS)), async ({ page, clickAt, valueOf, set }) => {
        const answerAt = async (x, y) => {
            await clickAt(x, y);
            await page.locator("#why table").waitFor();
            return (await page.locator("#why h2").first().textContent()).split(",")[0];
        };
        const isCleared = async () => !(await page.isVisible("#marker")) && !(await page.locator("#why table").count());
        assert.equal(await answerAt(0.5, 0.5), "surface");
        near((await valueOf("position"))[2], 0.5, 2e-3);
        await page.getByRole("button", { name: "glass" }).click();
        await page.getByText("glass, on frame 1").waitFor();
        await page.keyboard.press("ArrowRight");
        assert.ok(await isCleared());
        assert.equal(await answerAt(0.59, 0.5), "glass");
        await set("size", "0.4");
        assert.ok(await isCleared());
        assert.equal(await answerAt(0.8, 0.5), "mist");
        near((await valueOf("value"))[0], 3, 0.1);
    }));

test("with no camera, the view keeps still, and a render has it too", () =>
    visit(
        serve(
            writeGraph(
                "moving.lua",
                `local ball = b.sphere { radius = b.param("size", 1) }:transform { translate = b.vector(24 * b.time(), 0, 0) }
        return { ball = ball, scene = { materials = { ball = { kind = "solid", color = { 0.8, 0.02, 0.02 } } } } }`,
            ),
        ),
        async ({ page, settle, eye, type, set, pixel, until }) => {
            await page.setViewportSize({ width: 560, height: 400 });
            const first = await eye();
            await type("#frame", "9");
            await set("size", "2");
            assert.deepEqual(await eye(), first);
            await page.keyboard.press("r");
            await until(() => !document.getElementById("traced").hidden);
            assert.ok(!isRed(await pixel(0.5, 0.5, "traced")));
            await page.keyboard.press("c");
            await settle();
            assert.ok(isRed(await pixel(0.5, 0.5)));
            await page.mouse.move(100, 200);
            await page.mouse.wheel(0, 300);
            await until(() => !window.brine.view.rig.isShots);
            const orbited = await eye();
            await type("#frame", "20");
            await settle();
            assert.deepEqual(await eye(), orbited);
        },
    ));

test("the timeline finds what another process simulates, for both sides of a wipe", () =>
    visit(serve(writeGraph("tank.lua", TANK), "--cache", "shared"), async ({ page, set, until }) => {
        await page.keyboard.press("w");
        await set("g", "4");
        await page.getByText("Simulate would run").waitFor();
        page.setDefaultTimeout(30000);
        brine(["sim", "tank.lua", "--cache", "shared", "--set", "g=4"]);
        await page.getByText("Nothing to simulate").waitFor();
        await until(
            () => document.getElementById("notes").innerText.trim() === "Left: Not simulated on this frame: surface",
        );
        brine(["sim", "tank.lua", "--cache", "shared"]);
        await until(() => !document.getElementById("notes").innerText);
    }));

const WAKE = `local water = b.liquid { guide = b.plane {}, domain = b.box { size = 2 }, voxel = 0.125, depth = 0.5, edge = 0.25, preroll = 4,
                         emitter = b.sphere { radius = 0.3 } }
local froth = b.scatter { b.sphere { radius = 0.4 }, spacing = 0.05 }
return { surface = 2 * water.composite:foam_layer { froth },
         settings = { last_frame = 1 }, scene = { camera = { position = { 0, 6, 6 }, look_at = 0 } } }`;

test("why names the solvers and the points behind a surface, with what they add", () => {
    brine(["sim", writeGraph("wake.lua", WAKE)]);
    return visit(serve("wake.lua"), async ({ page, clickAt, valueOf }) => {
        const verdicts = async () => {
            await page.locator("#why table").waitFor();
            return Promise.all(
                ["water (liquid)", "froth (scatter)"].map((hasText) =>
                    page.locator(".reason", { hasText }).locator("> span").nth(1).innerText({ timeout: 2000 }),
                ),
            );
        };
        await clickAt(0.1, 0.2);
        assert.deepEqual(await verdicts(), ["adds nothing", "adds nothing"]);
        assert.deepEqual(await valueOf("normal"), [0, 1, 0]);
        await clickAt(0.5, 0.49);
        await page
            .getByText(/^adds -?\d/)
            .first()
            .waitFor();
        assert.match((await verdicts())[0], /^adds -0\.\d/);
    });
});

test("a box that is moved is outlined, and a guide that cannot be drawn is left out", () =>
    visit(
        serve(
            writeGraph(
                "guides.lua",
                `return b.liquid { emitter = b.sphere { radius = 0.2 }, voxel = 0.1, collider = b.as_surface(b.state "surface" + 9),
        domain = b.box { size = 1 }:transform { rotate = { 0, 30, 0 } }:transform { translate = b.vector(b.time(), 0, 0) } }`,
            ),
        ),
        async ({ page, settle, things }) => {
            await page.keyboard.press("d");
            await page.keyboard.press("o");
            await settle();
            assert.deepEqual((await things()).sort(), ["domain LineSegments", "emitter Mesh"]);
            assert.match(await page.innerText("#notes"), /The collider is not drawn: .*only in the inputs of a solver/);
            assert.ok(!(await page.isVisible("#problem")));
        },
    ));

test("a reload keeps the settings and the frame, and Esc dismisses an error", () =>
    visit(
        serve(writeGraph("ball.lua", BALL.replace("radius = 0.1", 'radius = b.option("small", 0.06)'))),
        async ({ page, settle, set, type, select }) => {
            assert.equal(await page.getByLabel("small slider").getAttribute("min"), "0.02");
            await set("size", "2");
            await type("#last", "90");
            await type("#frame", "70");
            await type("#param-1", "-1");
            await page.locator("#problem").waitFor();
            await page.keyboard.press("Escape");
            assert.ok(!(await page.isVisible("#problem")));
            await page.getByText("the last picture that loaded").waitFor();
            await page.reload();
            await settle();
            assert.deepEqual(
                [await page.innerText("#set-line"), await page.inputValue("#frame"), await page.inputValue("#last")],
                ["--set size=2", "70", "90"],
            );
            await select("far (sphere)");
            await page.click("[data-tab=table]");
            await page.getByText("This node has no points").waitFor();
        },
    ));

test("a turned shape is not taken for an endless one", () =>
    visit(serve(writeGraph("turned.lua", "return b.box {}:transform { rotate = { 0, 30, 0 } }")), async ({ things }) =>
        assert.deepEqual(await things(), ["surface Mesh"]),
    ));

const seas = {
    "the default sea": ["b.ocean {}", 2.01, 1, 0],
    "layers, 100 km out and an hour on": [
        `b.ocean { wave_height = 1, depth = 12, current = { 0.5, 0, 0.2 }, chop = 1.2, mask = 0.8, layers = {
        b.wave_spectrum { wave_height = 0.6, period = 9, direction = 70 }, b.stokes_wave { height = 1.2, wavelength = 25, direction = 30 },
        b.gerstner_wave { height = 1, wavelength = 18, direction = 100, center = { 1e5, 0, -1e5 }, crest_length = 300 } } }`,
        0.8 * 1.17,
        86401,
        1e5,
    ],
    "a keyed wind, and a group": [
        `b.ocean { wind_speed = b.keys { { frame = 1, value = 3 }, { frame = 99, value = 12 } }, wave_height = 1,
        layers = b.gerstner_wave { height = 1, wavelength = 18, group_length = 200 } }`,
        1,
        60,
        0,
    ],
};

for (const [name, [sea, height, frame, far]] of Object.entries(seas)) {
    test(`the page's ocean is brine sample's: ${name}`, (context) =>
        visit(serve(writeGraph("sea.lua", `return ${sea}`), "--frames", `${frame}-${frame}`), async ({ page }) => {
            const points = await page.evaluate(
                (far) =>
                    Array.from({ length: 200 }, (_, i) =>
                        window.brine.view.viewport.stage.sea.sound(
                            far + 0.71 * i * Math.cos(2.4 * i),
                            -far + 0.71 * i * Math.sin(2.4 * i),
                        ),
                    ),
                far,
            );
            const above = brine(["sample", "sea.lua", "--frame", String(frame)], points.join("\n"))
                .trim()
                .split("\n")
                .slice(1)
                .map(Number);
            const worst = Math.max(...above.map(Math.abs)) / height;
            context.diagnostic(`at worst ${(100 * worst).toFixed(2)}% of the significant height`);
            assert.equal(above.length, 200);
            assert.ok(Math.max(...points.map(([, y]) => y)) > height / 3 && worst < 0.01, `${worst}`);
        }));
}

test("a body floats on the page's ocean unasked, and a masked sea is meshed", () =>
    visit(
        serve(
            writeGraph(
                "float.lua",
                `local sea = b.ocean { wind_speed = 6, mask = b.option("calm", false) and b.position().x or nil }
        return { surface = sea, crate = b.box {}:follow { b.buoyancy { b.box {}, sea, density = 400, voxel = 0.25 } },
                 settings = { last_frame = 12 }, scene = { camera = { position = { 0, 3, 8 }, look_at = 0 }, materials = { crate = "solid" } } }`,
            ),
        ),
        async ({ page, settle, until, type, clickAt, valueOf }) => {
            await type("#frame", "12");
            await until(() => window.brine.session.take.frame.things.some(({ item }) => item.pose));
            await settle();
            const centre = await page.evaluate(() =>
                window.brine.session.take.frame.things.find(({ item }) => item.pose).item.pose.slice(12, 15),
            );
            near(
                Number(
                    brine(["sample", "float.lua", "--frame", "12", "--output", "crate"], String(centre)).split("\n")[1],
                ),
                -0.5,
                1e-4,
            );
            await clickAt(0.2, 0.8);
            near((await valueOf("value"))[0], 0, 1e-3);
            await page.click("[data-tab=params]");
            await page.getByLabel("calm", { exact: true }).check();
            await settle();
            assert.equal(await page.evaluate(() => window.brine.view.viewport.stage.sea), undefined);
        },
    ));

test("each of many rigid bodies is drawn where it is, and a region may follow one", () => {
    const graph = writeGraph(
        "bodies.lua",
        `local box = b.box { size = 0.5 }
        local crates = b.rigid_body { box, b.points { positions = { { -1, 1, 0 }, { 1, 2, 0 } } } }
        local boat = b.rigid_body { b.box { size = 0.8, center = { 0, 0, 1.5 } } }
        local water = b.liquid { guide = b.ocean { wind_speed = 2 }, domain = b.box { size = 6 }:follow { boat }, voxel = 0.25, edge = 1,
                                 bodies = { crates, boat } }
        return { surface = water.composite, crates = box:follow { water:motion(crates) }, scene = { materials = { crates = "solid" } } }`,
    );
    brine(["sim", graph, "--frame", "7"]);
    return visit(serve(graph), async ({ page, settle, type }) => {
        await type("#frame", "7");
        await page.keyboard.press("d");
        await settle();
        const heights = await page.evaluate(() =>
            window.brine.session.take.frame.things
                .filter(({ item }) => item.name === "crates")
                .map(({ item }) => item.pose[13]),
        );
        assert.equal(heights.length, 2);
        for (const [index, height] of heights.entries()) near(height, index + 1 - (9.81 * 0.25 ** 2) / 2, 1e-3);
    });
});

test("ten million points are thinned, and the page goes on", () =>
    visit(
        serve(writeGraph("many.lua", `return { spray = b.grid { resolution = b.option("side", 10) } }`)),
        async ({ page, settle, type }) => {
            await page.evaluate(() => {
                window.longest = 0;
                new PerformanceObserver(
                    (tasks) =>
                        (window.longest = Math.max(window.longest, ...tasks.getEntries().map((task) => task.duration))),
                ).observe({ entryTypes: ["longtask"] });
            });
            await type("#param-0", "3163");
            await settle();
            assert.match(await page.innerText("#notes"), /spray: 2\d\d,\d\d\d of 10,004,569 points/);
            assert.ok((await page.evaluate(() => window.longest)) < 2000);
        },
    ));

test("names stay text", () => {
    const name = "<img alt> 'q' é";
    return visit(
        serve(
            writeGraph(
                "<b>.lua",
                `local name = "${name}" print(name)
        return { [name] = b.sphere { radius = b.param(name, 1), label = name .. "\\255" }:with_channel("array", 1) }`,
            ),
        ),
        async ({ page, type, settle, clickAt }) => {
            await type("#param-0", "2");
            await settle();
            assert.equal(
                execFileSync("sh", ["-c", `printf '%s\\n' ${await page.innerText("#set-line")}`], { encoding: "utf8" }),
                `--set\n${name}=2\n`,
            );
            await clickAt(0.5, 0.5);
            await page.getByText(`${name}, on frame 1`).waitFor();
            await page.click("[data-tab=graph]");
            assert.match(await page.innerText("#notes"), /<img alt>/);
            assert.equal(await page.innerText("#title"), "<b>.lua");
            assert.equal(await page.locator("img").count(), 0);
        },
    );
});

test("the prompt sends nodes to the page", async () => {
    await visit(
        start(["repl", writeGraph("ball.lua", BALL)], { input: "view(ball:offset(0.5))\n" }),
        async ({ server, settle, clickAt, valueOf, until, things }) => {
            await clickAt(0.5, 0.5);
            near((await valueOf("position"))[2], 1.5, 2e-3);
            server.child.stdin.write("view(b.scatter { b.torus {} })\n");
            await until(() => window.brine.view.viewport.stage.things[0]?.object.isPoints);
            server.child.stdin.write("set('size', 2) view()\n");
            await until(() => window.brine.session.set.size === "2");
            await settle();
            assert.deepEqual(await things(), ["ball Mesh"]);
        },
    );
    await visit(start(["repl"], { input: "view(b.torus {})\n" }), async ({ things }) =>
        assert.deepEqual(await things(), ["surface Mesh"]),
    );
});
