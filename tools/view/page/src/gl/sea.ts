// An ocean on the GPU: its tiles at a time, and the uniforms by which sea.glsl reads them.
import * as THREE from "three";
import type { Triple, Waves } from "../replies";
import seaSource from "./sea.glsl";
import { bareShader, cover, uniformsOf } from "./shading";
import synthesisSource from "./synthesis.glsl";

const TEXELS = 256,
    MODES = 128;
const MOST_BANDS = 12,
    MOST_TRAINS = 8;

const fraction = (number: number): number => number - Math.floor(number);

function floatTarget(width: number, height: number): THREE.WebGLRenderTarget {
    return new THREE.WebGLRenderTarget(width, height, {
        type: THREE.FloatType,
        minFilter: THREE.NearestFilter,
        magFilter: THREE.NearestFilter,
        depthBuffer: false,
    });
}

function tileTarget(count: number): THREE.WebGLArrayRenderTarget {
    return new THREE.WebGLArrayRenderTarget(TEXELS, TEXELS, Math.max(count, 1), {
        type: THREE.HalfFloatType,
        minFilter: THREE.LinearFilter,
        magFilter: THREE.LinearFilter,
        wrapS: THREE.RepeatWrapping,
        wrapT: THREE.RepeatWrapping,
        depthBuffer: false,
    });
}

const none = null as THREE.Texture | null;
const passUniforms = uniformsOf({
    source: none,
    motions: none,
    toTile: [0],
    elapsed: 0,
    chop: 0,
    tile: 0,
    axis: [1, 0],
});
const [spectrum, inner, outer, sloping] = ["SPECTRUM", "INNER", "OUTER", "SLOPES"].map((name) =>
    cover(bareShader(synthesisSource, [name], passUniforms)),
);
const modeTarget = floatTarget(MODES, MODES),
    halves = [floatTarget(TEXELS, MODES), floatTarget(TEXELS, MODES)];
const nearlyWhole = floatTarget(TEXELS, TEXELS),
    pixel = floatTarget(1, 1);
const noCamera = new THREE.Camera();

/** Finds the water that has come to lie under the eye, and gives where that is. */
const soundingSource = `${seaSource}
#ifdef VERTEX
void main() { gl_Position = vec4(position.xy, 0, 1); }
#else
out vec4 result;
void main() {
    vec2 rest = vec2(0);
    for (int i = 0; i < 8; i++) rest = mix(rest, -seaMotion(rest, 0.0).xz, 0.8);
    result = vec4(vec3(rest.x, 0, rest.y) + seaMotion(rest, 0.0), 1);
}
#endif`;

export class Sea {
    readonly uniforms = uniformsOf({
        bandCount: 0,
        trainCount: 0,
        motions: none,
        slopes: none,
        toTile: new Float32Array(8 * MOST_BANDS),
        tileOrigins: new Float32Array(4 * MOST_BANDS),
        bandMeasures: new Float32Array(3 * MOST_BANDS),
        mixingHashes: new Uint32Array(3 * MOST_BANDS),
        trains: new Float32Array(16 * MOST_TRAINS),
    });
    private readonly motions: THREE.WebGLArrayRenderTarget;
    private readonly slopes: THREE.WebGLArrayRenderTarget;
    private readonly modes: THREE.DataTexture[];
    private readonly sounding = cover(bareShader(soundingSource, [], this.uniforms));
    /** Seconds since the waves' own time, by band as its tiles now are, and as they are wanted. */
    private readonly synthesised: number[] = [];
    elapsed = 0;

    constructor(
        private readonly renderer: THREE.WebGLRenderer,
        readonly waves: Waves,
    ) {
        this.motions = tileTarget(2 * waves.bands.length);
        this.slopes = tileTarget(2 * waves.bands.length);
        this.uniforms.motions.value = this.motions.texture;
        this.uniforms.slopes.value = this.slopes.texture;
        this.uniforms.trainCount.value = waves.trains.length;
        this.modes = waves.bands.map((band, index) => {
            this.uniforms.toTile.value.set(band.toTile, 8 * index);
            this.uniforms.bandMeasures.value.set([band.wavelength, band.rise, band.slopeVariance], 3 * index);
            const texture = new THREE.DataTexture(band.modes, MODES, 2 * MODES, THREE.RGBAFormat, THREE.FloatType);
            return Object.assign(texture, { needsUpdate: true });
        });
        this.uniforms.bandCount.value = waves.bands.length;
    }

    private pass(
        quad: THREE.Mesh,
        source: THREE.Texture | null,
        target: THREE.WebGLRenderTarget,
        layer = 0,
    ): THREE.Texture {
        passUniforms.source.value = source;
        this.renderer.setRenderTarget(target, layer);
        this.renderer.render(quad, noCamera);
        return target.texture;
    }

    private synthesise(tile: number): void {
        passUniforms.tile.value = tile;
        passUniforms.toTile.value = this.waves.bands[tile >> 1].toTile.slice(4 * (tile % 2), 4 * (tile % 2) + 4);
        passUniforms.elapsed.value = this.elapsed;
        passUniforms.chop.value = this.waves.chop;
        passUniforms.axis.value = [1, 0];
        const modes = this.pass(spectrum, this.modes[tile >> 1], modeTarget);
        const rows = this.pass(outer, this.pass(inner, modes, halves[0]), halves[1]);
        passUniforms.axis.value = [0, 1];
        this.pass(outer, this.pass(inner, rows, nearlyWhole), this.motions, tile);
        passUniforms.motions.value = this.motions.texture;
        this.pass(sloping, null, this.slopes, tile);
    }

    /** Doubles take all that is large out of a place, so that floats can hold the rest. */
    private placeBand(index: number, x: number, z: number): void {
        const { toTile: map, mixingSeed } = this.waves.bands[index];
        const periods = [0, 2, 4, 6].map((row) => map[row] * x + map[row + 1] * z);
        this.uniforms.tileOrigins.value.set(periods.map(fraction), 4 * index);
        this.uniforms.mixingHashes.value.set([Math.floor(periods[2]), Math.floor(periods[3]), mixingSeed], 3 * index);
    }

    /** The wavevector in turns, the phase and the sway; the two windows, over turns; the heights, squeeze and rise. */
    private placeTrain(index: number, x: number, z: number): void {
        const train = this.waves.trains[index],
            {
                direction: [cosine, sine],
                wavelength,
            } = train;
        const along = (x - train.center[0]) * cosine + (z - train.center[1]) * sine;
        const across = (z - train.center[1]) * cosine - (x - train.center[0]) * sine;
        const inGroup = along - train.groupPosition - train.groupSpeed * this.elapsed;
        this.uniforms.trains.value.set(
            [
                cosine / wavelength,
                sine / wavelength,
                fraction(along / wavelength + train.phase - train.rate * this.elapsed),
                train.sway,
                train.perCrestLength * wavelength,
                train.perCrestLength * across,
                train.perGroupLength * wavelength,
                train.perGroupLength * inGroup,
                ...train.heights,
                train.squeeze,
                train.rise,
            ],
            16 * index,
        );
    }

    /** Readies it for shaders whose places are from (x, z), and whose filters are at least this wide. */
    prepare(x: number, z: number, width: number): void {
        this.waves.bands.forEach((band, index) => {
            this.placeBand(index, x, z);
            if (this.synthesised[index] === this.elapsed || width > band.wavelength / 2) return;
            this.synthesise(2 * index);
            this.synthesise(2 * index + 1);
            this.synthesised[index] = this.elapsed;
        });
        this.waves.trains.forEach((_, index) => this.placeTrain(index, x, z));
    }

    /** A point of the surface that is over (x, z), or very nearly. It waits for the GPU. */
    sound(x: number, z: number): Triple {
        const found = new Float32Array(4);
        this.prepare(x, z, 0);
        this.pass(this.sounding, null, pixel);
        this.renderer.readRenderTargetPixels(pixel, 0, 0, 1, 1, found);
        return [x + found[0], found[1], z + found[2]];
    }

    dispose(): void {
        for (const owned of [this.motions, this.slopes, this.sounding.material, this.sounding.geometry, ...this.modes])
            owned.dispose();
    }
}

/** Rings about the eye, for surface.glsl to spread out. */
export function fanGeometry(rings: number, spokes: number): THREE.BufferGeometry {
    return new THREE.PlaneGeometry(1, 2, rings, spokes)
        .translate(0.5, 0, 0)
        .scale(1, -1, 1)
        .deleteAttribute("normal")
        .deleteAttribute("uv");
}
