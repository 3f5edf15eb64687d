// The viewer's server, through plain HTTP.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import test from "node:test";
import { ask, brine, enterScratchFolder, program, serve, sleep, start, writeGraph } from "./harness.mjs";

enterScratchFolder();
writeGraph("ball.lua", "return b.sphere { radius = b.param('size', 1) }");
writeGraph(
    "tank.lua",
    `return b.liquid { initial = b.box { size = 0.6, center = { -0.2, -0.2, 0 } }, domain = b.box { size = 1 },
                                          voxel = b.param('voxel', 0.06) }`,
);
const wishes = { frame: 1, detail: 1, guides: {} };

/** Unlike fetch, it sends the path and the headers just as they are. */
function statusOf(url, path, headers = {}, body) {
    return new Promise((resolve) => {
        request(
            { host: "127.0.0.1", port: new URL(url).port, path, headers, method: body ? "POST" : "GET", agent: false },
            (response) => resolve(response.resume().statusCode),
        )
            .on("error", () => resolve("closed"))
            .end(body);
    });
}

async function awaitStatus(url, test) {
    for (let tries = 0; tries < 3000; tries++, await sleep(40)) {
        const status = await (await fetch(url + "status")).json();
        if (test(status)) return status;
    }
    assert.fail("it never came");
}

test("only its own page, with the token, is answered", async () => {
    const { url, stop } = await serve("ball.lua"),
        { pathname: home, host, port } = new URL(url);
    assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    for (const headers of [{}, { Origin: `http://${host}` }, { Host: "localhost:9", Origin: "http://localhost:9" }])
        assert.equal(await statusOf(url, home + "page.js", headers), 200);
    const wrong = home.replace(/.\/$/, (end) => (end[0] === "0" ? "1/" : "0/"));
    for (const path of ["/", "/page.js", "/status", wrong, home.slice(0, -2) + "/", "//" + home])
        assert.equal(await statusOf(url, path), 403, path);
    assert.equal(await statusOf(url, "/simulate", {}, '{"set":{}}'), 403);
    for (const headers of [
        { Origin: "http://example.com" },
        { Origin: "null" },
        { Origin: "http://127.0.0.1:1" },
        { Host: "example.com" },
        { Host: `127.0.0.1.example.com:${port}` },
        { Host: "localhost:1@example.com" },
    ]) {
        assert.equal(await statusOf(url, home, headers), 403, JSON.stringify(headers));
        assert.equal(await statusOf(url, home + "describe", headers, '{"set":{}}'), 403);
    }
    for (const path of [
        "ball.lua",
        "../ball.lua",
        "%2e%2e/ball.lua",
        process.cwd() + "/ball.lua",
        "page.js/../ball.lua",
    ])
        assert.equal(await statusOf(url, home + path), 404, path);
    const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
    const listeners = ["tcp", "tcp6"]
        .filter((table) => existsSync(`/proc/net/${table}`))
        .flatMap(
            (table) =>
                readFileSync(`/proc/net/${table}`, "utf8").match(new RegExp(`\\w+:${hex}(?= 0+:0000 0A)`, "g")) ?? [],
        );
    assert.deepEqual(listeners, [`0100007F:${hex}`]);
    await stop();
});

test("bad requests get errors, and it goes on", async () => {
    const { url, stop } = await serve("ball.lua"),
        home = new URL(url).pathname;
    for (const body of ["{", "[]", '{"set":3}']) assert.equal(await statusOf(url, home + "plan", {}, body), 400);
    assert.equal(await statusOf(url, home + "dance", {}, '{"set":{}}'), 404);
    assert.equal(await statusOf(url, home + "plan", {}, " ".repeat(1e6)), "closed");
    assert.match((await ask(url, "describe", { set: { size: "big" } })).error, /size needs a number/);
    const [{ recipe }] = (await ask(url, "plan", wishes)).items;
    assert.match((await ask(url, "content", { recipe: { ...recipe, node: "0" } })).error, /no longer has this node/);
    assert.match((await ask(url, "content", { recipe: { ...recipe, voxel: 1e-6 } })).error, /too small/);
    assert.match((await ask(url, "render", { frame: 1, width: 1e6, height: 1, samples: 1 })).error, /'width' must be/);
    const { low, high } = await ask(url, "content", { recipe });
    for (const along of [...low, ...high]) assert.ok(Math.abs(Math.abs(along) - 1) < 0.01);
    await stop();
});

test("an error shows lines only of scripts that the graph has read", async () => {
    writeFileSync("secret.lua", "hidden\n");
    writeGraph("liar.lua", "if b.option('lie', false) then error('secret.lua:1: look', 0) end return b.sphere {}");
    const { url, stop } = await serve("liar.lua"),
        reply = await ask(url, "describe", { set: { lie: "true" } });
    assert.match(reply.error, /look/);
    assert.equal(reply.source, undefined);
    await stop();
});

test("a shore and a wake are meshed, and not taken for their ocean", async () => {
    for (const surface of [
        "b.shore { sea, bed = -2, region = b.box { size = 12 }, settle = 0 }",
        "b.wake_waves { sea, collider = b.sphere {}, cell = 0.5 }",
    ]) {
        const graph = writeGraph("wide.lua", `local sea = b.ocean { wind_speed = 3 } return ${surface}`);
        brine(["sim", graph, "--frame", "1"]); // until then the viewer shows its sea in its place
        const { url, stop } = await serve(graph),
            { items } = await ask(url, "plan", wishes);
        assert.equal(items.length, 3);
        for (const { recipe } of items) assert.ok((await ask(url, "content", { recipe })).bytes > 10000);
        await stop();
    }
});

test("a request that is given up is cancelled", async () => {
    const { url, stop } = await serve(writeGraph("sea.lua", "return b.ocean {}")),
        stale = new AbortController();
    const hours = ask(url, "render", { frame: 1, width: 4096, height: 4096, samples: 4096 }, stale.signal);
    await sleep(1000);
    stale.abort();
    await assert.rejects(hours);
    assert.equal(
        (await ask(url, "render", { frame: 1, width: 8, height: 8, samples: 1 }, AbortSignal.timeout(60000))).width,
        8,
    );
    await stop();
});

test("a simulation is stopped and resumed among stalled and vanishing clients, to the bits of brine sim", async () => {
    const { url, stop } = await serve("tank.lua", "--cache", "viewed"),
        { pathname: home, port } = new URL(url);
    const order = (route, last) =>
        fetch(url + route, { method: "POST", body: JSON.stringify({ set: {}, frame: 1, last }) });
    await order("simulate", 5000);
    await awaitStatus(url, (status) => status.progress?.frame >= 2);
    assert.match(await (await order("simulate", 5)).text(), /running already/);
    const [{ recipe }] = (await ask(url, "plan", { ...wishes, detail: 2 })).items,
        body = JSON.stringify({ set: {}, recipe });
    const clients = [0, 1, 2, 3].map((index) => {
        const socket = connect(port, "127.0.0.1")
            .pause()
            .on("error", () => undefined);
        socket.write(
            `POST ${home}content HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${index ? body : ""}`,
        );
        return socket;
    });
    await sleep(200);
    clients.pop().destroy();
    await order("stop");
    const stopped = await awaitStatus(url, (status) => !status.isSimulating);
    assert.match(stopped.simulation.error, /cancelled/);
    const last = (await ask(url, "timeline", { frame: 1, last: 1 })).tracks[0].frames.length + 3;
    await order("simulate", last);
    assert.ok((await awaitStatus(url, (status) => !status.isSimulating)).simulation.isDone);
    await stop();
    for (const socket of clients) socket.destroy();
    brine(["sim", "tank.lua", "--frames", `1-${last}`, "--cache", "plain"]);
    const [viewed, plain] = ["viewed", "plain"].map((cache) =>
        readFileSync(
            `${cache}/${readdirSync(cache).find((name) => name.startsWith("liquid"))}/frame.${String(last).padStart(4, "0")}.state`,
        ),
    );
    assert.ok(viewed.equals(plain));
});

test("what is simulated under other settings survives a prune", async () => {
    const { url, stop } = await serve("tank.lua", "--cache", "kept");
    await fetch(url + "simulate", {
        method: "POST",
        body: JSON.stringify({ set: { voxel: "0.2" }, frame: 1, last: 2 }),
    });
    await awaitStatus(url, (status) => !status.isSimulating);
    await stop();
    brine(["repl", "tank.lua", "--cache", "kept", "--set", "voxel=0.25"], "step()\n");
    brine(["cache", "tank.lua", "--cache", "kept", "--prune"]);
    assert.equal(readdirSync("kept").filter((name) => name.startsWith("liquid")).length, 2);
});

test("the browser is not given the token on its command line", async () => {
    mkdirSync("bin");
    writeFileSync("bin/xdg-open", '#!/bin/sh\nprintf %s "$1" >opening && mv opening opened\n', { mode: 0o755 });
    const { url, stop } = await start(["view", "ball.lua"], {
        env: { DISPLAY: ":9", PATH: `${process.cwd()}/bin:${process.env.PATH}` },
    });
    for (let tries = 0; tries < 200 && !existsSync("opened"); tries++) await sleep(50);
    const file = readFileSync("opened", "utf8");
    assert.ok(readFileSync(file, "utf8").includes(url));
    assert.equal(statSync(file).mode & 0o077, 0);
    await stop();
    assert.ok(!existsSync(file));
});

test("it says why it cannot start", async () => {
    const { url, stop } = await serve("ball.lua");
    const refusal = (...words) =>
        spawnSync(program, ["view", ...words, "--no-browser"], { encoding: "utf8", timeout: 60000 });
    assert.match(
        refusal("ball.lua", "--port", new URL(url).port).stderr,
        /cannot listen on port \d+: Address already in use/,
    );
    assert.match(refusal("missing.lua").stderr, /missing\.lua/);
    assert.match(refusal("ball.lua", "--set", "sise=2").stderr, /did you mean 'size'/);
    await stop();
});
