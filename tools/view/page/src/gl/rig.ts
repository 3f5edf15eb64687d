// The viewport's camera: the shot's own, or one that the user orbits.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Plan, ShotCamera, Triple } from "../replies";
import type { Frame } from "../take";

function targetOf(shot: ShotCamera): THREE.Vector3 {
    return new THREE.Vector3(...shot.position).addScaledVector(new THREE.Vector3(...shot.forward), shot.focus);
}

function pose(camera: THREE.Camera, shot: ShotCamera): void {
    camera.position.set(...shot.position);
    camera.quaternion.setFromRotationMatrix(
        new THREE.Matrix4().lookAt(camera.position, targetOf(shot), new THREE.Vector3(...shot.up)),
    );
}

/** The width of the picture keeps its angle, as in a render. */
function withLens(
    camera: THREE.PerspectiveCamera,
    aspect: number,
    lens: Pick<ShotCamera, "half_width" | "shift" | "focus">,
): THREE.PerspectiveCamera {
    const {
            half_width: halfWidth,
            shift: [right, up],
        } = lens,
        near = lens.focus / 100;
    Object.assign(camera, {
        aspect,
        near,
        far: Math.max(1e5, 1e4 * near),
        fov: 2 * THREE.MathUtils.radToDeg(Math.atan(halfWidth / aspect)),
    });
    camera.updateProjectionMatrix();
    camera.projectionMatrix.elements[8] = right / halfWidth;
    camera.projectionMatrix.elements[9] = (up * aspect) / halfWidth;
    camera.updateMatrixWorld();
    return camera;
}

export class Rig {
    readonly camera = new THREE.PerspectiveCamera();
    isShots = true;
    /** It moves with what the shot's camera looks at, so that an orbit stays with a boat. */
    private isCarried = true;
    private readonly orbit: OrbitControls;
    private shot?: ShotCamera;
    /** The frame that a camera which only frames was taken from. */
    private framed?: Frame;
    private halfWidth = 0.47;

    constructor(
        element: HTMLElement,
        private readonly onMove: () => void,
    ) {
        this.camera.position.set(4, 3, 9);
        this.orbit = new OrbitControls(this.camera, element);
        this.orbit.mouseButtons.MIDDLE = THREE.MOUSE.PAN;
        this.orbit.addEventListener("change", () => {
            this.isShots = false;
            onMove();
        });
    }

    /** A framing is held, or all that moves or grows would seem still. One that lacked a solver's output is taken again. */
    private holds({ plan, era }: Frame): boolean {
        const framed = this.framed;
        return (
            plan.isFraming === true && framed?.era === era && (!framed.plan.waiting.length || plan.waiting.length > 0)
        );
    }

    /** For each frame that is shown. */
    follow(frame?: Frame): void {
        if (!frame || this.holds(frame)) return;
        const shot = frame.plan.camera ?? this.shot;
        this.framed = frame.plan.isFraming ? frame : undefined;
        if (shot && this.isShots) {
            pose(this.camera, shot);
            this.orbit.target.copy(targetOf(shot));
            this.halfWidth = shot.half_width;
        } else if (shot && this.shot && this.isCarried && !this.framed) {
            const move = targetOf(shot).sub(targetOf(this.shot));
            this.camera.position.add(move);
            this.orbit.target.add(move);
        }
        this.shot = shot;
    }

    lookThroughShot(frame?: Frame): void {
        this.isShots = this.isCarried = true;
        this.framed = undefined;
        this.follow(frame);
        this.onMove();
    }

    frame(box: THREE.Box3, moves: boolean, aspect: number): void {
        if (box.isEmpty()) return;
        const radius = Math.max(box.getSize(new THREE.Vector3()).length() / 2, 1e-3);
        const narrowest = this.halfWidth / Math.max(aspect, 1),
            back = this.camera.getWorldDirection(new THREE.Vector3());
        box.getCenter(this.orbit.target);
        this.camera.position.copy(this.orbit.target).addScaledVector(back, -radius * Math.hypot(1, 1 / narrowest));
        this.camera.lookAt(this.orbit.target);
        this.isShots = false;
        this.isCarried = moves;
        this.onMove();
    }

    /** A plan's own camera, if that is what it is seen through. The sides of a wipe may differ in it. */
    private ownOf(plan?: Plan): ShotCamera | undefined {
        return this.isShots && !plan?.isFraming ? plan?.camera : undefined;
    }

    project(aspect: number, plan?: Plan): THREE.PerspectiveCamera {
        const shot = this.ownOf(plan);
        if (shot) {
            const own = new THREE.PerspectiveCamera();
            pose(own, shot);
            return withLens(own, aspect, shot);
        }
        const shift = (this.isShots ? this.shot?.shift : undefined) ?? [0, 0];
        return withLens(this.camera, aspect, {
            half_width: this.halfWidth,
            shift,
            focus: this.camera.position.distanceTo(this.orbit.target),
        });
    }

    /** As b.camera takes it; or undefined for the shot's own. */
    asArguments(plan?: Plan): { position: Triple; look_at: Triple; fov: number } | undefined {
        return this.ownOf(plan)
            ? undefined
            : {
                  position: this.camera.position.toArray(),
                  look_at: this.orbit.target.toArray(),
                  fov: 2 * THREE.MathUtils.radToDeg(Math.atan(this.halfWidth)),
              };
    }
}
