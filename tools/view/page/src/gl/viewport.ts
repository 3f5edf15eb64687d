// Drawing stages to the canvas, and finding what is under the pointer.
import * as THREE from "three";
import type { Item, Triple } from "../replies";
import { shared } from "./shading";
import { Stage } from "./stage";
import type { Thing } from "./things";

/** As --back in page.css. */
const BLANK = 0x16181d;
/** What covers less than this is clicked through. */
const THIN = 0.3;

export interface Pick {
    item: Item;
    position: Triple;
    eye: Triple;
}

interface Hit {
    thing: Thing;
    ray: THREE.Vector3;
    /** The share of the light that it stops. */
    cover: number;
}

/** Those that show, the nearest first, but glass and thin fog yield to water or whatever else is not solid. */
function rank(hits: Hit[]): Hit[] {
    const sorted = hits.toSorted((a, b) => a.ray.length() - b.ray.length());
    const end = sorted.findIndex(({ thing }) => thing.layer === "solids" || thing.values);
    const hidesWater = end >= 0 && sorted[end].thing.layer === "overlays";
    const seen = sorted.filter(
        ({ thing }, index) => (end < 0 || index <= end) && !(hidesWater && thing.layer === "waters"),
    );
    const best = seen.find(({ thing, cover }) => cover > THIN && thing.layer !== "solids");
    return best ? [best, ...seen.filter((hit) => hit !== best)] : seen;
}

/** What the canvas shows from its left edge, over a share of its width. */
export interface Side {
    /** Without one, it is blank. */
    stage?: Stage;
    camera: THREE.PerspectiveCamera;
    share: number;
}

function isSoftware(renderer: THREE.WebGLRenderer): boolean {
    const gl = renderer.getContext(),
        names = gl.getExtension("WEBGL_debug_renderer_info");
    return /swiftshader|llvmpipe|software/i.test(
        String(gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)),
    );
}

function lightTarget(): THREE.WebGLRenderTarget {
    return new THREE.WebGLRenderTarget(1, 1, {
        type: THREE.HalfFloatType,
        minFilter: THREE.NearestFilter,
        magFilter: THREE.NearestFilter,
    });
}

export class Viewport {
    private readonly renderer: THREE.WebGLRenderer;
    /** There is no GPU, so pictures are smaller while things move. */
    readonly isSoftware: boolean;
    readonly stage: Stage;
    /** On the left of the wipe. */
    readonly pinnedStage: Stage;
    private readonly targets = { solids: lightTarget(), waters: lightTarget(), overlays: null };
    private readonly pixel = new THREE.WebGLRenderTarget(1, 1, { type: THREE.FloatType });

    constructor(readonly canvas: HTMLCanvasElement) {
        this.renderer = new THREE.WebGLRenderer({
            canvas,
            preserveDrawingBuffer: true,
            powerPreference: "high-performance",
        });
        this.renderer.autoClear = false;
        if (!this.renderer.extensions.has("EXT_color_buffer_float")) throw new Error("its WebGL cannot draw floats");
        this.isSoftware = isSoftware(this.renderer);
        const fan: [number, number] = this.isSoftware ? [224, 160] : [768, 512];
        this.stage = new Stage(this.renderer, fan);
        this.pinnedStage = new Stage(this.renderer, fan);
    }

    /** With a GPU it is drawn finer than the screen, which smooths edges. */
    private resize(isMoving: boolean): void {
        const scale = this.isSoftware
            ? isMoving
                ? 0.5
                : 1
            : Math.min(Math.max(devicePixelRatio, 1.5), 3000 / this.canvas.clientWidth);
        const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) =>
            Math.max(Math.round(scale * side), 1),
        );
        if (width !== this.canvas.width || height !== this.canvas.height) this.renderer.setSize(width, height, false);
        this.targets.solids.setSize(width, height);
        this.targets.waters.setSize(width, height);
    }

    private blank(share: number): void {
        this.renderer.setRenderTarget(null);
        this.renderer.setScissor(0, 0, share * this.canvas.width, this.canvas.height);
        this.renderer.setScissorTest(true);
        this.renderer.setClearColor(BLANK);
        this.renderer.clear();
        this.renderer.setScissorTest(false);
    }

    private drawSide({ stage, camera, share }: Side): void {
        if (!stage?.frame) return this.blank(share);
        shared.focalPixels.value = (camera.projectionMatrix.elements[0] * this.canvas.width) / 2;
        stage.aim(camera);
        shared.solids.value = shared.waters.value = null;
        for (const layer of ["solids", "waters", "overlays"] as const) {
            this.renderer.setRenderTarget(this.targets[layer]);
            this.renderer.setScissor(
                0,
                0,
                layer === "overlays" ? share * this.canvas.width : this.canvas.width,
                this.canvas.height,
            );
            this.renderer.setScissorTest(layer === "overlays");
            this.renderer.clearDepth();
            this.renderer.render(stage.layers[layer], camera);
            if (layer !== "overlays") shared[layer].value = this.targets[layer].texture;
        }
        this.renderer.setScissorTest(false);
        stage.tidy();
    }

    /** Each side lies over those before it. */
    draw(sides: Side[], isMoving: boolean): void {
        this.resize(isMoving);
        for (const side of sides) this.drawSide(side);
    }

    /** Draws a thing alone to one pixel, where it writes its place and its cover. */
    private hit(thing: Thing, camera: THREE.Camera): Hit {
        const { material } = thing.object,
            { blending, depthWrite } = material,
            found = new Float32Array(4);
        this.renderer.setRenderTarget(this.pixel);
        this.renderer.setClearColor(0, 0);
        Object.assign(material, { blending: THREE.NoBlending, depthWrite: true });
        this.renderer.clear();
        this.renderer.render(thing.object, camera);
        Object.assign(material, { blending, depthWrite });
        this.renderer.readRenderTargetPixels(this.pixel, 0, 0, 1, 1, found);
        return { thing, ray: new THREE.Vector3().fromArray(found), cover: found[3] };
    }

    /** Each output that shows at a place in CSS pixels, the likeliest first. */
    pick({ stage, camera }: Side, x: number, y: number): Pick[] {
        if (!stage) return [];
        const { clientWidth: width, clientHeight: height } = this.canvas,
            narrow = camera.clone();
        narrow.projectionMatrix
            .copy(camera.projectionMatrix)
            .premultiply(new THREE.Matrix4().makeScale(width, height, 1).setPosition(width - 2 * x, 2 * y - height, 0));
        stage.aim(camera);
        shared.isPicking.value = true;
        const hits = stage.things.filter((thing) => thing.isPickable).map((thing) => this.hit(thing, narrow));
        shared.isPicking.value = false;
        return rank(hits.filter(({ cover }) => cover > 0))
            .map(({ thing, ray }) => ({
                item: thing.item,
                position: ray.add(camera.position).toArray(),
                eye: camera.position.toArray(),
            }))
            .filter(({ item }, index, picks) => picks.findIndex((pick) => pick.item.name === item.name) === index);
    }

    /** Resolves once the GPU has drawn all that it was given. */
    async settle(): Promise<void> {
        const gl = this.renderer.getContext() as WebGL2RenderingContext,
            fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl.flush();
        while (fence && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED)
            await new Promise((resolve) => setTimeout(resolve, 2));
        gl.deleteSync(fence);
    }
}
