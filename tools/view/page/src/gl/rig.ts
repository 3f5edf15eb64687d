// The viewport's camera: the shot's own, or one that the user orbits.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { ShotCamera, Triple } from "../replies";

export class Rig {
    readonly camera = new THREE.PerspectiveCamera();
    isShots = true;
    /** It moves with what the shot's camera looks at, so that an orbit stays with a boat. */
    private isCarried = true;
    private readonly orbit: OrbitControls;
    private shot?: ShotCamera;
    private halfWidth = 0.47;

    constructor(element: HTMLElement, private readonly onMove: () => void) {
        this.camera.position.set(4, 3, 9);
        this.orbit = new OrbitControls(this.camera, element);
        this.orbit.mouseButtons.MIDDLE = THREE.MOUSE.PAN;
        this.orbit.addEventListener("change", () => {
            this.isShots = false;
            onMove();
        });
    }

    private static targetOf(shot: ShotCamera): THREE.Vector3 {
        return new THREE.Vector3(...shot.position).addScaledVector(new THREE.Vector3(...shot.forward), shot.focus);
    }

    /** For each frame that is shown. */
    follow(shot?: ShotCamera): void {
        if (shot && this.isShots) {
            this.camera.position.set(...shot.position);
            this.orbit.target.copy(Rig.targetOf(shot));
            this.camera.quaternion.setFromRotationMatrix(
                new THREE.Matrix4().lookAt(this.camera.position, this.orbit.target, new THREE.Vector3(...shot.up)));
            this.halfWidth = shot.half_width;
        } else if (shot && this.shot && this.isCarried) {
            const move = Rig.targetOf(shot).sub(Rig.targetOf(this.shot));
            this.camera.position.add(move);
            this.orbit.target.add(move);
        }
        this.shot = shot ?? this.shot;
    }

    lookThroughShot(): void {
        this.isShots = this.isCarried = true;
        this.follow(this.shot);
        this.onMove();
    }

    frame(box: THREE.Box3, moves: boolean): void {
        if (box.isEmpty()) return;
        const radius = Math.max(box.getSize(new THREE.Vector3()).length() / 2, 1e-3);
        const narrowest = this.halfWidth / Math.max(this.camera.aspect, 1), back = this.camera.getWorldDirection(new THREE.Vector3());
        box.getCenter(this.orbit.target);
        this.camera.position.copy(this.orbit.target).addScaledVector(back, -radius * Math.hypot(1, 1 / narrowest));
        this.camera.lookAt(this.orbit.target);
        this.isShots = false;
        this.isCarried = moves;
        this.onMove();
    }

    /** The width of the picture keeps its angle, as in a render. */
    project(aspect: number): THREE.PerspectiveCamera {
        const camera = this.camera, [right, up] = (this.isShots ? this.shot?.shift : undefined) ?? [0, 0];
        const near = camera.position.distanceTo(this.orbit.target) / 100;
        Object.assign(camera, { aspect, near, far: Math.max(1e5, 1e4 * near), fov: 2 * THREE.MathUtils.radToDeg(Math.atan(this.halfWidth / aspect)) });
        camera.updateProjectionMatrix();
        camera.projectionMatrix.elements[8] = right / this.halfWidth;
        camera.projectionMatrix.elements[9] = (up * aspect) / this.halfWidth;
        camera.updateMatrixWorld();
        return camera;
    }

    /** As b.camera takes it; or undefined for the shot's own. */
    asArguments(): { position: Triple; look_at: Triple; fov: number } | undefined {
        return this.isShots && this.shot ? undefined : {
            position: this.camera.position.toArray(), look_at: this.orbit.target.toArray(),
            fov: 2 * THREE.MathUtils.radToDeg(Math.atan(this.halfWidth)),
        };
    }
}
