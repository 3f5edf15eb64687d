// What the server sends. lua/brine/view makes all but the status.

export type Triple = [number, number, number];
export type Box = [Triple, Triple];
export type Overrides = Record<string, string>;
/** Null stands for what is not finite. */
export type Value = number | null | (number | null)[];

export interface Status {
    revision: number;
    /** Rises when the prompt sends something new. */
    subject: number;
    set?: Overrides;
    frame?: number;
    frames?: [number, number];
    isSimulating: boolean;
    simulation?: { solver?: string; waiting?: string[]; error?: string };
    progress?: { from: number; frame: number; last: number; seconds: number };
    warnings: string[];
}

export interface SourceLine {
    number: number;
    text: string;
    isAtFault: boolean;
}

export interface Param {
    name: string;
    kind: "param" | "option";
    value: number | boolean | string | number[];
    default: number | boolean | string | number[];
    unit?: string;
    doc?: string;
    choices?: string[];
    /** The script's hints for a slider. */
    min?: number;
    max?: number;
    /** The limits of the argument that it is given to. */
    lowest?: number;
    above?: number;
    highest?: number;
    isWhole: boolean;
}

export interface GraphNode {
    id: string;
    type: string;
    name?: string;
    title: string;
    place: string;
    family: string;
    inputs: { node: string; name: string }[];
}

export interface Description {
    path: string;
    fps: number;
    first: number;
    last: number;
    outputs: { name: string; node: string }[];
    params: Param[];
    /** Each comes after its inputs. */
    nodes: GraphNode[];
    guest?: string;
}

export interface Track {
    name: string;
    type: string;
    node?: string;
    first: number;
    /** It is simulated without asking. */
    isQuick: boolean;
    frames: { frame: number; statistics: Record<string, number | null> }[];
}

/** As brine.Wishes in plan.lua. */
export interface Wishes {
    frame: number;
    alone?: string;
    detail: number;
    color?: string;
    arrows?: true;
    guides: Record<string, true>;
    slice?: { axis: number; share: number; node?: string };
}

export interface Material {
    kind: string;
    color: Triple;
    absorption: Triple;
    scattering: Triple;
    roughness: number;
    whitecaps: number;
    density: number;
    radius: number;
}

export interface Recipe {
    form: "surface" | "geometry" | "box" | "waves" | "fog" | "slice" | "sky";
    time?: number;
    box: Box;
    voxel?: number;
    /** From 1. */
    axis: number;
}

export interface Item {
    name: string;
    node: string;
    recipe: Recipe;
    material: Material;
    /** In its place, if geometry turns out to be a mesh. */
    meshMaterial?: Material;
    /** The input of a solver that it is, such as "collider". */
    guide?: string;
    pose?: number[];
    /** Something finer is drawn there. */
    hole?: Box;
    isEndless?: boolean;
    /** It fills the hole in the ocean. */
    isPatch?: boolean;
    isSigned?: boolean;
    /** These two are an ocean's: of its highest crest, and for its whitecaps. */
    height: number;
    threshold: number;
}

export interface ShotCamera {
    position: Triple;
    up: Triple;
    forward: Triple;
    shift: [number, number];
    half_width: number;
    focus: number;
}

export interface Plan {
    time: number;
    items: Item[];
    waiting: string[];
    problems: string[];
    channels: string[];
    sky: Recipe;
    camera?: ShotCamera;
    /** The script does not place the camera, which only frames what is on this frame. */
    isFraming?: boolean;
    exposure: number;
}

export interface Geometry {
    /** Of the points before thinning. */
    total: number;
    origin: Triple;
    low: Triple;
    high: Triple;
    attributes: string[];
    position: Float32Array;
    triangles?: Uint32Array;
    segments?: Uint32Array;
    normal?: Float32Array;
    cornerNormal?: Float32Array;
    /** NaN where the file gives no colour. */
    paint?: Float32Array;
    tint?: Float32Array;
    whitecaps?: Float32Array;
    radius?: Float32Array;
    count?: Float32Array;
    extent?: Float32Array;
    value?: Float32Array;
    velocity?: Float32Array;
}

export interface Lattice {
    values: Float32Array;
    counts: Triple;
    extinction?: Float32Array;
    arrows?: Lattice;
    channel?: string;
}

/** As brine_waves in brine.h. */
export interface Waves {
    chop: number;
    bands: {
        toTile: number[];
        mixingSeed: number;
        wavelength: number;
        rise: number;
        slopeVariance: number;
        modes: Float32Array;
    }[];
    trains: {
        center: number[];
        direction: number[];
        wavelength: number;
        phase: number;
        rate: number;
        heights: number[];
        squeeze: number;
        sway: number;
        rise: number;
        perCrestLength: number;
        perGroupLength: number;
        groupPosition: number;
        groupSpeed: number;
    }[];
}

export interface Sky {
    radiance: Float32Array;
    rows: number;
    /** The display transform, as a cube over `stops`. */
    display: Float32Array;
    stops: [number, number];
    sun: Triple;
    sunlight: Triple;
    skylight: Triple;
    haze: number;
}

export type Content = Geometry | Lattice | Waves | Sky;

export interface Probe {
    position: Triple;
    values: { name: string; value: Value }[];
    reasons: {
        depth: number;
        name: string;
        input?: string;
        value?: Value;
        note?: string;
        place?: string;
        node?: string;
        adds?: number;
    }[];
    /** Then the reasons are only what it is made from. */
    isGeometry?: boolean;
}

export interface Picture {
    pixels: Uint8Array;
    width: number;
    height: number;
    samples: number;
    seconds: number;
    notDenoised: string;
}
