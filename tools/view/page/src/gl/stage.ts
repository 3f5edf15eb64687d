// One take's frame, on the GPU. What has not changed since the last frame stays there.
import * as THREE from "three";
import type { Content, Item, Waves } from "../replies";
import type { Frame } from "../take";
import screenSource from "./screen.glsl";
import { fanGeometry, Sea } from "./sea";
import { cover, Lighting, shader, shared, uniformsOf } from "./shading";
import { dispose, type Layer, surfaceShader, type Thing, thingsOf } from "./things";

/** Metres. */
const HORIZON = 3e4,
    NOISE_PERIOD = 256;

export interface Legend {
    name: string;
    range: [number, number];
}

export function hullOf(...ranges: Legend["range"][]): Legend["range"] {
    return [Math.min(...ranges.flat()), Math.max(...ranges.flat())];
}

/** A few strays do not take all the colours. */
function rangeOf(things: Thing[]): [number, number] {
    const sorted = Float32Array.from(
        things.flatMap(({ values = [] }) => {
            const count = Math.min(values.length, 4000);
            return Array.from(
                { length: count },
                (_, i) => values[Math.floor(((i * 0.6180339887) % 1) * values.length)],
            ).filter(isFinite);
        }),
    ).sort();
    const spare = Math.floor(0.002 * sorted.length),
        ends = [sorted.at(spare) ?? 0, sorted.at(-1 - spare) ?? 0];
    return ends[0] < ends[1]
        ? [ends[0], ends[1]]
        : [sorted.at(0) ?? 0, Math.max(sorted.at(-1) ?? 0, (sorted.at(0) ?? 0) + 1e-6)];
}

export class Stage {
    frame?: Frame;
    things: Thing[] = [];
    sea?: Sea;
    legend?: Legend;
    readonly layers: Record<Layer, THREE.Scene> = {
        solids: new THREE.Scene(),
        waters: new THREE.Scene(),
        overlays: new THREE.Scene(),
    };
    readonly backdrops = {
        solids: cover(shader(screenSource, ["SKY"])),
        waters: cover(shader(screenSource, ["COPY"])),
        overlays: cover(shader(screenSource, ["DISPLAY"])),
    };
    private lighting?: Lighting;
    private ocean?: Thing;
    /** A content is drawn once for each of its poses. */
    private made = new Map<Content, { look: string; things: Thing[] }[]>();
    /** They go after the next picture, so that their shaders stay compiled. */
    private leaving: (() => void)[] = [];

    constructor(
        private readonly renderer: THREE.WebGLRenderer,
        private readonly fan: [rings: number, spokes: number],
    ) {}

    private makeOcean(item: Item, sea: Sea): Thing[] {
        const [rings, spokes] = this.fan;
        const material = surfaceShader(["WATER", "OCEAN"], item.material, {
            ...sea.uniforms,
            ...uniformsOf({ fan: [1, 0, 0, 1], fanSteps: [1 / rings, 2 / spokes], threshold: item.threshold }),
        });
        return [
            { item, layer: "waters", object: new THREE.Mesh(fanGeometry(rings, spokes), material), isPickable: true },
        ];
    }

    private showSea({ things, plan }: Frame): boolean {
        const ocean = things.find(({ item }) => item.recipe.form === "waves"),
            old = this.sea;
        if (ocean?.content !== old?.waves) {
            this.leaving.push(() => old?.dispose());
            this.sea = ocean && new Sea(this.renderer, ocean.content as Waves);
        }
        if (this.sea) this.sea.elapsed = plan.time - (ocean?.item.recipe.time ?? 0);
        return this.sea !== old;
    }

    private showThings(frame: Frame, isNewSea: boolean): void {
        const before = this.made;
        this.made = new Map();
        this.things = frame.things.flatMap(({ item, content }) => {
            const isOcean = item.recipe.form === "waves",
                old = before.get(content)?.at(-1);
            const look = JSON.stringify([
                item.material,
                item.meshMaterial,
                item.guide,
                item.threshold,
                !isOcean && item.hole,
            ]);
            const isKept = old?.look === look && !(isNewSea && item.isPatch) && before.get(content)?.pop();
            const things = isKept
                ? old.things
                : isOcean && this.sea
                  ? this.makeOcean(item, this.sea)
                  : thingsOf(item, content, this.sea);
            this.made.set(content, [{ look, things }, ...(this.made.get(content) ?? [])]);
            return things.map((thing) => Object.assign(thing, { item }));
        });
        for (const { things } of [...before.values()].flat()) this.leaving.push(() => things.forEach(dispose));
        for (const layer of ["solids", "waters", "overlays"] as const)
            this.layers[layer].clear().add(this.backdrops[layer]);
        for (const { item, layer, object } of this.things) {
            const holder = new THREE.Group().add(Object.assign(object, { frustumCulled: false }));
            holder.matrixAutoUpdate = false;
            if (item.pose) holder.matrix.fromArray(item.pose);
            this.layers[layer].add(holder);
        }
        this.ocean = this.things.find(({ item }) => item.recipe.form === "waves");
    }

    /** As frames go by, the colours' range only grows. */
    private findLegend(frame: Frame): void {
        const colored = this.things.filter((thing) => thing.values),
            name = frame.wishes.color ?? colored.at(0)?.item.name;
        const isSameView =
            JSON.stringify({ ...frame.wishes, frame: 0 }) === JSON.stringify({ ...this.frame?.wishes, frame: 0 });
        const own = rangeOf(colored),
            old = isSameView && frame.set === this.frame?.set ? (this.legend?.range ?? own) : own;
        this.legend = colored.length && name !== undefined ? { name, range: hullOf(own, old) } : undefined;
    }

    colorOver(range: Legend["range"]): void {
        for (const thing of this.things) thing.object.material.uniforms.valueRange.value = range;
    }

    show(frame: Frame): void {
        if (frame === this.frame) return;
        const old = this.lighting;
        if (frame.sky !== old?.sky) {
            this.leaving.push(() => old?.dispose());
            this.lighting = new Lighting(frame.sky);
        }
        this.showThings(frame, this.showSea(frame));
        this.findLegend(frame);
        this.frame = frame;
    }

    private aimOcean({ item, object }: Thing, sea: Sea, camera: THREE.Camera): void {
        const eye = camera.position,
            ahead = camera.getWorldDirection(new THREE.Vector3()),
            uniforms = object.material.uniforms;
        const height = Math.max(Math.abs(eye.y), item.height / 2, 1e-3);
        shared.isSubmerged.value = eye.y < (Math.abs(eye.y) < item.height ? sea.sound(eye.x, eye.z)[1] : 0);
        sea.prepare(eye.x, eye.z, Math.max(Math.abs(eye.y) - item.height, 0) / shared.focalPixels.value / 2);
        object.position.set(eye.x, 0, eye.z);
        uniforms.fan.value = [
            height,
            Math.atan2(ahead.z, ahead.x),
            0.72 * (1 - THREE.MathUtils.smoothstep(Math.abs(ahead.y), 0.4, 0.9)),
            Math.asinh(Math.min(HORIZON / height, 5000)),
        ];
        [uniforms.holeLow.value, uniforms.holeHigh.value] = (
            item.hole ?? [
                [0, 0, 0],
                [0, 0, 0],
            ]
        ).map(([x, y, z]) => [x - eye.x, y, z - eye.z]);
    }

    /** Sets the shared uniforms, for a picture from this camera. */
    aim(camera: THREE.Camera): void {
        const eye = camera.position,
            water = this.things.find(({ item, layer }) => layer === "waters" && item.isEndless)?.item;
        this.lighting?.use(this.frame?.plan.exposure ?? 0);
        shared.eye.value = [eye.x % NOISE_PERIOD, eye.y, eye.z % NOISE_PERIOD];
        shared.hasSea.value = water !== undefined;
        shared.seaAbsorption.value = water?.material.absorption ?? [0, 0, 0];
        shared.seaScattering.value = water?.material.scattering ?? [0, 0, 0];
        shared.isSubmerged.value = water !== undefined && eye.y < 0;
        if (this.ocean && this.sea) this.aimOcean(this.ocean, this.sea, camera);
    }

    tidy(): void {
        for (const release of this.leaving.splice(0)) release();
    }

    /** Around the things that pass a test, as they are posed. Endless ones count only for their finest part. */
    bounds(test: (item: Item) => boolean): THREE.Box3 {
        const whole = new THREE.Box3();
        for (const { item, bounds } of this.things) {
            if (!bounds || item.hole || !test(item)) continue;
            const box = new THREE.Box3().setFromArray(bounds.flat());
            whole.union(item.pose ? box.applyMatrix4(new THREE.Matrix4().fromArray(item.pose)) : box);
        }
        return whole;
    }
}
