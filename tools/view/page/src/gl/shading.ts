// The shaders, and the uniforms that they all share. A file holds both stages, which VERTEX tells apart.
import * as THREE from "three";
import type { Sky } from "../replies";
import light from "./light.glsl";

export type Uniforms = Record<string, THREE.IUniform>;

export function uniformsOf<T extends Record<string, unknown>>(
    values: T,
): { [Name in keyof T]: THREE.IUniform<T[Name]> } {
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])) as never;
}

const none = null as THREE.Texture | null;

/** light.glsl tells what they are. */
export const shared = uniformsOf({
    skyMap: none,
    displayCube: none,
    solids: none,
    waters: none,
    sun: [0, 1, 0],
    sunlight: [0, 0, 0],
    skylight: [0, 0, 0],
    stops: [0, 1],
    gain: 1,
    haze: 0,
    eye: [0, 0, 0],
    seaAbsorption: [0, 0, 0],
    seaScattering: [0, 0, 0],
    hasSea: false,
    isSubmerged: false,
    isPicking: false,
    focalPixels: 1,
});

/** Without light.glsl. */
export function bareShader(source: string, defines: string[], uniforms: Uniforms): THREE.ShaderMaterial {
    return new THREE.ShaderMaterial({
        glslVersion: THREE.GLSL3,
        vertexShader: "#define VERTEX\n" + source,
        fragmentShader: source,
        uniforms,
        defines: Object.fromEntries(defines.map((name) => [name, 1])),
        side: THREE.DoubleSide,
        forceSinglePass: true,
    });
}

export function shader(source: string, defines: string[], uniforms: Uniforms = {}): THREE.ShaderMaterial {
    const material = bareShader(source, defines, { ...shared, ...uniformsOf({ valueRange: [0, 1] }), ...uniforms });
    material.fragmentShader = light + source;
    Object.assign(material.defaultAttributeValues, {
        normal: [0, 1, 0],
        tint: [1, 1, 1],
        whitecaps: [0],
        value: [0],
        radius: [-1],
        count: [1],
        extent: [0],
        lit: [1],
    });
    return material;
}

/** One triangle that covers whatever it is drawn to. */
export function cover(material: THREE.ShaderMaterial): THREE.Mesh<THREE.BufferGeometry, THREE.ShaderMaterial> {
    const corners = new THREE.Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3);
    material.depthTest = material.depthWrite = false;
    return Object.assign(new THREE.Mesh(new THREE.BufferGeometry().setAttribute("position", corners), material), {
        frustumCulled: false,
        renderOrder: -1,
    });
}

/** Floats that the GPU keeps as halves, which every one can filter. */
export function smoothly<T extends THREE.Texture>(texture: T, channels: 1 | 4): T {
    return Object.assign(texture, {
        format: channels === 1 ? THREE.RedFormat : THREE.RGBAFormat,
        internalFormat: channels === 1 ? "R16F" : "RGBA16F",
        type: THREE.FloatType,
        minFilter: THREE.LinearFilter,
        magFilter: THREE.LinearFilter,
        needsUpdate: true,
    });
}

export class Lighting {
    private readonly map: THREE.DataTexture;
    private readonly cube: THREE.Data3DTexture;

    constructor(readonly sky: Sky) {
        const side = Math.round(Math.cbrt(sky.display.length / 4));
        this.map = smoothly(
            new THREE.DataTexture(
                sky.radiance.map((light) => Math.min(light, 6e4)),
                sky.radiance.length / 4 / sky.rows,
                sky.rows,
            ),
            4,
        );
        Object.assign(this.map, {
            wrapS: THREE.RepeatWrapping,
            generateMipmaps: true,
            minFilter: THREE.LinearMipmapLinearFilter,
        });
        this.cube = smoothly(new THREE.Data3DTexture(sky.display, side, side, side), 4);
    }

    use(exposure: number): void {
        shared.skyMap.value = this.map;
        shared.displayCube.value = this.cube;
        shared.gain.value = 2 ** exposure;
        shared.haze.value = this.sky.haze;
        for (const name of ["sun", "sunlight", "skylight", "stops"] as const) shared[name].value = this.sky[name];
    }

    dispose(): void {
        this.map.dispose();
        this.cube.dispose();
    }
}
