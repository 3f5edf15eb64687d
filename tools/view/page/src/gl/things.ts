// From the server's content to objects that three.js draws.
import * as THREE from "three";
import type { Box, Content, Geometry, Item, Lattice, Material, Triple } from "../replies";
import latticeSource from "./lattice.glsl";
import pointsSource from "./points.glsl";
import type { Sea } from "./sea";
import seaSource from "./sea.glsl";
import { shader, smoothly, type Uniforms, uniformsOf } from "./shading";
import surfaceSource from "./surface.glsl";

/** Solids are drawn first, then water that shows them, and last all that lies on the finished picture. */
export type Layer = "solids" | "waters" | "overlays";

export interface Thing {
    item: Item;
    layer: Layer;
    object: THREE.Object3D & { geometry: THREE.BufferGeometry; material: THREE.ShaderMaterial };
    /** What the colour map shows of it. */
    values?: Float32Array;
    isPickable: boolean;
    /** Before its pose. */
    bounds?: Box;
    textures?: THREE.Texture[];
}

const MOST_ARROWS = 1500;
const guideColors: Record<string, Triple> = { collider: [1, 0.45, 0.7], emitter: [0.4, 1, 0.6], sink: [1, 0.35, 0.3] };
const DOMAIN_COLOR: Triple = [1, 0.78, 0.3];

/** A vector stands as its length. */
function numbersOf(values: Float32Array, count: number): Float32Array {
    return values.length === count
        ? values
        : Float32Array.from({ length: count }, (_, i) =>
              Math.hypot(values[3 * i], values[3 * i + 1], values[3 * i + 2]),
          );
}

function seeThrough<T extends Thing["object"]>(object: T, order: number): T {
    Object.assign(object.material, { transparent: true, depthWrite: false });
    return Object.assign(object, { renderOrder: order });
}

export function surfaceShader(look: string[], material: Material, more: Uniforms = {}): THREE.ShaderMaterial {
    return shader(seaSource + surfaceSource, look, {
        ...uniformsOf({
            color: material.color,
            absorption: material.absorption,
            scattering: material.scattering,
            roughness: material.roughness,
            foaminess: material.whitecaps,
            thickest: 1e9,
            holeLow: [0, 0, 0],
            holeHigh: [0, 0, 0],
        }),
        ...more,
    });
}

function plainShader(look: string, color: Triple): THREE.ShaderMaterial {
    return shader(surfaceSource, [look], uniformsOf({ color, holeLow: [0, 0, 0], holeHigh: [0, 0, 0] }));
}

// ---- Arrows ----

/** The fastest is about `length` long. Places are from the origin. */
function arrows(
    item: Item,
    origin: Triple,
    places: ArrayLike<number>,
    velocities: Float32Array,
    length: number,
): Thing {
    const count = velocities.length / 3,
        shown = Math.min(count, MOST_ARROWS),
        ends: number[] = [];
    const chosen = Array.from({ length: shown }, (_, i) =>
        count > shown ? Math.floor(((i * 0.6180339887) % 1) * count) : i,
    );
    const speeds = chosen.map((i) => Math.hypot(...velocities.subarray(3 * i, 3 * i + 3))).filter((speed) => speed > 0);
    const fast = speeds.sort((a, b) => a - b)[Math.floor(0.95 * speeds.length)] ?? 1;
    for (const i of chosen) {
        const tail = new THREE.Vector3().fromArray(places, 3 * i);
        const shaft = new THREE.Vector3()
            .fromArray(velocities, 3 * i)
            .multiplyScalar(length / fast)
            .clampLength(0, 2 * length);
        const tip = tail.clone().add(shaft),
            neck = tail.clone().addScaledVector(shaft, 0.72);
        const level = new THREE.Vector3(-shaft.z, 0, shaft.x + 1e-30).setLength(0.12 * shaft.length());
        ends.push(...tail, ...tip);
        for (const barb of [level, level.clone().cross(shaft).setLength(level.length())])
            ends.push(...tip, ...neck.clone().add(barb), ...tip, ...neck.clone().sub(barb));
    }
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(ends, 3));
    const object = seeThrough(new THREE.LineSegments(geometry, plainShader("LINE", [1, 0.3, 0.2])), 3);
    object.position.set(...origin);
    return { item, layer: "overlays", object, isPickable: false };
}

// ---- Meshes, curves and points ----

/** The share of light that reaches each point of a cloud, through those above it. It is summed on a coarse grid. */
function selfShadow({ position, radius, count, origin, low, high, total }: Geometry): Float32Array | undefined {
    if (!count || !radius) return undefined;
    const SIDE = 64,
        cell = Math.max(...high.map((end, axis) => end - low[axis]), 1e-9) / (SIDE - 2);
    const [x, y, z] = origin.map((along, axis) => along - low[axis]),
        depths = new Float32Array(SIDE ** 3);
    const cells = new Uint32Array(count.length),
        gain = (Math.PI * total) / count.length / cell ** 2;
    for (let i = 0; i < count.length; i++) {
        const column = (((position[3 * i] + x) / cell) | 0) * SIDE + (((position[3 * i + 2] + z) / cell) | 0);
        cells[i] = column * SIDE + (((position[3 * i + 1] + y) / cell) | 0);
        depths[cells[i]] += gain * count[i] * radius[i] ** 2;
    }
    for (let place = depths.length - 2; place >= 0; place--) if ((place + 1) % SIDE) depths[place] += depths[place + 1];
    return count.map((_, i) => {
        const height = ((position[3 * i + 1] + y) / cell) % 1;
        return 0.35 + 0.8 / (1 + 0.25 * (height * depths[cells[i] + 1] + (1 - height) * depths[cells[i]]));
    });
}

function buffersOf(content: Geometry, color: Triple | undefined, values?: Float32Array): THREE.BufferGeometry {
    const geometry = new THREE.BufferGeometry(),
        count = content.position.length / 3;
    const { paint, position, whitecaps, radius, extent } = content;
    const tint =
        paint?.map((share, i) => (isNaN(share) ? 1 : share / (color?.[i % 3] ?? 1)) * (content.tint?.[i] ?? 1)) ??
        content.tint;
    const arrays = {
        position,
        normal: content.cornerNormal ?? content.normal,
        tint,
        whitecaps,
        radius,
        extent,
        count: content.count,
        value: values,
        lit: selfShadow(content),
    };
    for (const [name, array] of Object.entries(arrays))
        if (array) geometry.setAttribute(name, new THREE.BufferAttribute(array, array.length / count));
    const indices = content.triangles ?? content.segments;
    if (indices) geometry.setIndex(new THREE.BufferAttribute(indices, 1));
    if (content.triangles && !arrays.normal) geometry.computeVertexNormals();
    geometry.boundingSphere = new THREE.Sphere(); // nothing is culled, so none need be worked out
    return geometry;
}

function meshLook(item: Item, material: Material, content: Geometry, sea?: Sea): [Layer, THREE.ShaderMaterial] {
    if (item.guide) return ["overlays", plainShader("GUIDE", guideColors[item.guide] ?? DOMAIN_COLOR)];
    if (content.value) return ["overlays", plainShader("DATA", material.color)];
    if (["solid", "foam"].includes(material.kind)) return ["solids", surfaceShader(["SOLID"], material)];
    if (!["water", "spray", "mist"].includes(material.kind)) return ["overlays", surfaceShader(["GLASS"], material)];
    if (item.isPatch && sea)
        return [
            "waters",
            surfaceShader(["WATER", "PATCH"], material, {
                ...sea.uniforms,
                meshWidth: { value: (item.recipe.voxel ?? 0) / 2 },
            }),
        ];
    const thickest = item.isEndless ? 1e9 : Math.min(...content.high.map((high, axis) => high - content.low[axis]));
    return ["waters", surfaceShader(["WATER"], material, uniformsOf({ thickest }))];
}

function fromGeometry(item: Item, content: Geometry, sea?: Sea): Thing[] {
    const count = content.position.length / 3,
        values = content.value && numbersOf(content.value, count);
    if (!count) return [];
    const material = (content.triangles && item.meshMaterial) ?? item.material;
    const geometry = buffersOf(content, material.color, values);
    let layer: Layer = "overlays",
        object: Thing["object"];
    if (content.triangles) {
        const look = meshLook(item, material, content, sea);
        layer = look[0];
        object = new THREE.Mesh(geometry, look[1]);
        if (layer === "overlays" && !look[1].defines.DATA) seeThrough(object, 2);
    } else if (content.segments) {
        object = seeThrough(new THREE.LineSegments(geometry, plainShader(values ? "DATA" : "LINE", [0.6, 0.95, 1])), 1);
    } else {
        object = new THREE.Points(
            geometry,
            shader(
                pointsSource,
                values ? ["DATA"] : [],
                uniformsOf({
                    color: material.color ?? DOMAIN_COLOR,
                    usualRadius: material.radius ?? 0,
                    thinning: content.total / count,
                }),
            ),
        );
        if (!values) seeThrough(object, 1);
    }
    object.position.set(...content.origin);
    const { holeLow, holeHigh } = object.material.uniforms;
    if (item.hole)
        [holeLow.value, holeHigh.value] = item.hole.map((corner) =>
            corner.map((along, axis) => along - content.origin[axis]),
        );
    const thing: Thing = { item, layer, object, values, isPickable: !item.guide, bounds: [content.low, content.high] };
    const size = Math.hypot(...content.high.map((high, axis) => high - content.low[axis]));
    return content.velocity && !item.guide
        ? [thing, arrows(item, content.origin, content.position, content.velocity, size / 50)]
        : [thing];
}

// ---- Boxes ----

/** Stretches a unit box about the origin over an item's. */
function fitted<T extends THREE.Object3D>(object: T, [low, high]: Box): T {
    object.position
        .set(...low)
        .add(new THREE.Vector3(...high))
        .divideScalar(2);
    object.scale
        .set(...high)
        .sub(new THREE.Vector3(...low))
        .max(new THREE.Vector3().setScalar(1e-9));
    return object;
}

function outline(item: Item): Thing[] {
    const edges = new THREE.LineSegments(
        new THREE.EdgesGeometry(new THREE.BoxGeometry()),
        plainShader("LINE", guideColors[item.guide ?? ""] ?? DOMAIN_COLOR),
    );
    return [{ item, layer: "overlays", object: seeThrough(fitted(edges, item.recipe.box), 3), isPickable: false }];
}

function latticeArrows(item: Item, { counts, values }: Lattice): Thing {
    const [low, high] = item.recipe.box,
        cell = counts.map((count, axis) => (high[axis] - low[axis]) / count);
    const places = Array.from(values, (_, i) => {
        const axis = i % 3,
            index = Math.floor(i / 3 / [1, counts[0], counts[0] * counts[1]][axis]) % counts[axis];
        return (index + 0.5) * cell[axis];
    });
    const thing = arrows(item, low, places, values, Math.max(...cell));
    thing.object.material.depthTest = false; // or half of each would be behind the slice
    return thing;
}

function fromLattice(item: Item, content: Lattice): Thing[] {
    const values = numbersOf(content.values, content.counts[0] * content.counts[1] * content.counts[2]);
    const isFog = item.recipe.form === "fog",
        most = values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 1e-30);
    const samples = smoothly(
        new THREE.Data3DTexture(
            values.map((value) => value / most),
            ...content.counts,
        ),
        1,
    );
    const strength = !isFog
        ? 1
        : item.material.density === 1 && content.extinction
          ? content.extinction[0]
          : item.material.density;
    const object = fitted(
        new THREE.Mesh(
            new THREE.BoxGeometry(),
            shader(
                latticeSource,
                [isFog ? "FOG" : "SLICE"],
                uniformsOf({ samples, scale: most * strength, color: isFog ? item.material.color : [1, 1, 1] }),
            ),
        ),
        item.recipe.box,
    );
    object.material.uniforms.size = { value: object.scale };
    if (isFog) Object.assign(seeThrough(object, 1).material, { side: THREE.BackSide, depthTest: false });
    const thing: Thing = {
        item,
        layer: "overlays",
        object,
        values: isFog ? undefined : values,
        isPickable: !item.guide,
        bounds: item.recipe.box,
        textures: [samples],
    };
    return content.arrows ? [thing, latticeArrows(item, content.arrows)] : [thing];
}

/** For any item but an ocean. */
export function thingsOf(item: Item, content: Content, sea?: Sea): Thing[] {
    const form = item.recipe.form;
    return form === "box"
        ? outline(item)
        : form === "fog" || form === "slice"
          ? fromLattice(item, content as Lattice)
          : fromGeometry(item, content as Geometry, sea);
}

export function dispose(thing: Thing): void {
    for (const owned of [thing.object.geometry, thing.object.material, ...(thing.textures ?? [])]) owned.dispose();
}
