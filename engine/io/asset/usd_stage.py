"""Serves one USD stage to usd.c, which runs this text with the stage's path as its argument.

Standard input is a socket. The first reply describes the stage, and each later one answers a line
"verb object time", whose time is the bits of a double in seconds. A reply is a line of JSON, and then the bytes of
the arrays that it lists. Matrices are USD's, which act on row vectors.
"""
import sys

sys.path = [folder for folder in sys.path if folder]  # no file beside a shot may stand for a module

import json  # noqa: E402
import os  # noqa: E402
import re  # noqa: E402
import signal  # noqa: E402
import struct  # noqa: E402
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple  # noqa: E402

Record = Dict[str, Any]
Faces = Tuple[Any, Any, Any]  # positions, sizes and corners

NUDGE = 0.02  # time codes: far enough for points that are floats
SCOPES = {"constant": 0, "uniform": 1, "vertex": 2, "varying": 2, "faceVarying": 3}
SOLIDS = ("Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane")
SIDES = 64


def send(reply: Record) -> None:
    arrays: List[bytes] = []

    def listed(array: Any) -> Record:
        arrays.append(array.tobytes())
        letters = {"i": "_bh_i___q", "u": "_BH_I___Q", "b": "_B", "f": "__e_f___d"}[array.dtype.kind]
        return {"type": letters[array.itemsize], "count": array.size, "offset": sum(map(len, arrays[:-1]))}

    head = json.loads(json.dumps(reply, default=listed, allow_nan=False))
    with open(0, "wb", closefd=False) as socket:
        socket.writelines([json.dumps({**head, "bytes": sum(map(len, arrays))}).encode(), b"\n", *arrays])


try:
    import numpy as np
    from pxr import Tf, Usd, UsdGeom, UsdSkel
except ImportError as missing:
    send({"lacks": missing.name})
    sys.exit()


def array_of(attribute: Any, code: float) -> Any:
    value = attribute.Get(code)
    return np.array([] if value is None else value)


def transformed(points: Any, matrix: Any) -> Any:
    return np.array(points).reshape(-1, 3) @ np.array(matrix)[:3, :3] + np.array(matrix)[3, :3]


# ---- Shapes that have no points of their own ----


def lathe(profile: List[Tuple[float, float]], axis: str) -> Faces:
    """Turns (radius, height) pairs, from the bottom up, about an axis."""
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    points = np.array([(r * np.cos(a), r * np.sin(a), h) for r, h in profile for a in angles])
    faces = []
    for ring in range(len(profile) - 1):
        for side in range(SIDES):
            places = [(ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)]
            faces.append(list(dict.fromkeys(r * SIDES + (s % SIDES if profile[r][0] else 0) for r, s in places)))
    return np.roll(points, "ZXY".index(axis), 1), np.array([len(face) for face in faces]), np.concatenate(faces)


def solid(prim: Any, code: float) -> Faces:
    def value(name: str) -> Any:
        return prim.GetAttribute(name).Get(code)

    kind = prim.GetTypeName()
    if kind == "Cube":
        points = np.array([(i & 1, i >> 1 & 1, i >> 2) for i in range(8)]) - 0.5
        return points * value("size"), np.full(6, 4), np.array([int(i) for i in "023145760154267304621375"])
    if kind == "Plane":
        points = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (value("width"), value("length"), 0) / 2
        order = {"Z": [0, 1, 2], "X": [2, 1, 0], "Y": [0, 2, 1]}[value("axis")]
        return points[:, order], np.array([4]), np.arange(4)[::1 if value("axis") == "Z" else -1]
    radius, half = value("radius"), 0 if kind == "Sphere" else value("height") / 2
    if kind in ("Cylinder", "Cone"):
        rim = [(radius, half)] if kind == "Cylinder" else []
        return lathe([(0, -half), (radius, -half), *rim, (0, half)], value("axis"))
    dome = [(radius * np.sin(a), half + radius * np.cos(a)) for a in np.linspace(0, np.pi / 2, SIDES // 4 + 1)]
    return lathe([(r, -h) for r, h in dome[:None if half else -1]] + dome[::-1], value("axis") or "Z")


def faces_of(prim: Any, code: float) -> Faces:
    if prim.GetTypeName() in SOLIDS:
        return solid(prim, code)
    mesh = UsdGeom.Mesh(prim)
    return (array_of(mesh.GetPointsAttr(), code), array_of(mesh.GetFaceVertexCountsAttr(), code).astype(int),
            array_of(mesh.GetFaceVertexIndicesAttr(), code).astype(int))


def is_mesh(prim: Any) -> bool:
    return prim.IsA(UsdGeom.Mesh) or prim.GetTypeName() in SOLIDS or prim.IsA(UsdGeom.PointInstancer)


def rendered(root: Any) -> Iterator[Any]:
    """Leaves out guides, proxies and instancers' prototypes."""
    prims = iter(Usd.PrimRange(root, Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)))
    for prim in prims:
        is_aside = prim != root and (not prim.IsDefined() and root.IsPseudoRoot()
                                     or UsdGeom.Imageable(prim).GetPurposeAttr().Get() in ("guide", "proxy"))
        if is_aside or prim.IsA(UsdGeom.PointInstancer):
            prims.PruneChildren()
        if not is_aside and not prim.IsPseudoRoot():
            yield prim


def copies(faces: Faces, matrices: Any) -> Faces:
    points, sizes, corners = faces
    points = np.reshape(points, (-1, 3))
    placed = points @ matrices[:, :3, :3] + matrices[:, 3:, :3]
    offsets = np.arange(len(matrices))[:, None] * len(points)
    return placed.reshape(-1, 3), np.tile(sizes, len(matrices)), (corners + offsets).ravel()


def instances(prim: Any, code: float) -> Faces:
    """All of a PointInstancer's copies, as one mesh in its own space."""
    instancer, cache = UsdGeom.PointInstancer(prim), UsdGeom.XformCache(code)
    matrices = np.array(instancer.ComputeInstanceTransformsAtTime(code, code)).reshape(-1, 4, 4)
    kinds = array_of(instancer.GetProtoIndicesAttr(), code)[instancer.ComputeMaskAtTime(code) or slice(None)]
    parts = [(np.zeros((0, 3)), np.zeros(0, int), np.zeros(0, int))]
    for kind, path in enumerate(instancer.GetPrototypesRel().GetTargets()):
        root = prim.GetStage().GetPrimAtPath(path)
        for part in filter(is_mesh, rendered(root)):
            points, sizes, corners = (instances if part.IsA(UsdGeom.PointInstancer) else faces_of)(part, code)
            within = np.array(cache.ComputeRelativeTransform(part, root)[0])
            points, sizes, corners = copies((points, sizes, corners), within @ matrices[kinds == kind])
            parts.append((points, sizes, corners + sum(len(earlier[0]) for earlier in parts)))
    points, sizes, corners = map(np.concatenate, zip(*parts))
    return points, sizes, corners


# ---- The stage ----


class Server:
    def __init__(self, path: str) -> None:
        self.path = path
        self.stage = Usd.Stage.Open(path)
        self.second = self.stage.GetTimeCodesPerSecond()
        self.skeletons = UsdSkel.Cache()
        self.prims: List[Any] = []
        self.objects: List[Record] = []
        self.codes: List[float] = []
        self.clips: List[str] = []
        self.absolute: Set[str] = set()  # names of clips, as they were written
        self.numbers: Dict[Any, int] = {}  # of the objects, by their paths

    def varies(self, attributes: Any) -> bool:
        changing = [each for each in attributes if each and each.ValueMightBeTimeVarying()]
        for attribute in changing:
            samples = attribute.GetTimeSamples()
            self.codes += samples[:1] + samples[-1:]
        return bool(changing)

    def skeleton_of(self, prim: Any) -> Optional[Any]:
        if not prim.IsA(UsdGeom.Mesh) or not self.skeletons.GetSkinningQuery(prim):
            return None
        skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
        return self.skeletons.GetSkelQuery(skeleton) if skeleton else None

    def drivers(self, prim: Any) -> List[Any]:
        """The attributes of other prims that change its shape."""
        skeleton, others = self.skeleton_of(prim), []
        if skeleton:
            others = [skeleton.GetAnimQuery().GetPrim()] if skeleton.GetAnimQuery() else []
            others += map(self.stage.GetPrimAtPath, skeleton.GetPrim().GetPath().GetPrefixes())
        elif prim.IsA(UsdGeom.PointInstancer):
            targets = UsdGeom.PointInstancer(prim).GetPrototypesRel().GetTargets()
            others = [part for path in targets for part in rendered(self.stage.GetPrimAtPath(path))]
        return [attribute for other in others for attribute in other.GetAttributes()]

    def add(self, prim: Any, parent: int) -> None:
        kinds = {UsdGeom.Points: "points", UsdGeom.Curves: "curves", UsdGeom.Camera: "camera", UsdGeom.Gprim: "patch",
                 UsdGeom.Imageable: "group"}
        kind = "mesh" if is_mesh(prim) else next((name for base, name in kinds.items() if prim.IsA(base)), "group")
        if prim.IsA(UsdSkel.Root):
            self.skeletons.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
        if prim.HasAuthoredMetadata("clips"):
            self.note_clips(prim)
        attributes = prim.GetAttributes() if self.clips else prim.GetAuthoredAttributes()
        own = [each for each in attributes if not re.match("xformOp|visibility|extent", each.GetName())]
        self.prims.append(prim)
        self.objects.append({
            "name": prim.GetName(), "parent": parent, "kind": "group" if prim.GetTypeName() == "Volume" else kind,
            "moves": int(self.varies(each for each in attributes if each.GetName().startswith("xformOp"))),
            "blinks": int(self.varies([prim.GetAttribute("visibility")])),
            "deforms": int(kind != "group" and self.varies(own + self.drivers(prim))),
            "skinned": int(bool(self.skeleton_of(prim))), **self.place(prim, 0)})

    def describe(self) -> Record:
        faults: List[Any] = getattr(self.stage, "GetCompositionErrors", list)()
        if faults:
            raise ValueError(str(faults[0]))
        for prim in rendered(self.stage.GetPseudoRoot()):
            self.numbers[prim.GetPath()] = len(self.prims)
            self.add(prim, self.numbers.get(prim.GetParent().GetPath(), -1))
        if self.codes and self.stage.HasAuthoredTimeCodeRange():
            self.codes = [self.stage.GetStartTimeCode(), self.stage.GetEndTimeCode()]
        times = {"start": min(self.codes) / self.second, "end": max(self.codes) / self.second} if self.codes else {}
        return {"unit": UsdGeom.GetStageMetersPerUnit(self.stage), "up": UsdGeom.GetStageUpAxis(self.stage),
                "fps": self.stage.GetFramesPerSecond(), "objects": self.objects, **times, "layers": self.layers()}

    def note_clips(self, prim: Any) -> None:
        clips = Usd.ClipsAPI(prim)
        for name, entries in clips.GetClips().items():
            manifest = [entries["manifestAssetPath"]] if "manifestAssetPath" in entries else []
            for clip in [*clips.ComputeClipAssetPaths(name), *manifest]:
                if clip.path and not clip.resolvedPath:
                    raise ValueError(f"it needs the value clip {clip.path}, which cannot be found")
                self.clips.append(clip.resolvedPath)
            self.absolute.update(clip.path for clip in [*entries.get("assetPaths", []), *manifest])

    def layers(self) -> List[str]:
        """The other files that it is composed from. Unless one is named by its whole path, it is given relatively."""
        used, root = self.stage.GetUsedLayers(), self.stage.GetRootLayer().realPath
        absolute = self.absolute.union(*(layer.GetExternalReferences() for layer in used))
        paths = sorted(filter(os.path.isfile, {*self.clips, *(layer.realPath for layer in used)} - {root}))
        return [path if path in absolute else
                os.path.join(os.path.dirname(self.path), os.path.relpath(path, os.path.dirname(root)))
                for path in paths]

    def place(self, prim: Any, code: float) -> Record:
        body = UsdGeom.Xformable(prim)
        hidden = int(prim.GetAttribute("visibility").Get(code) == "invisible" if prim.HasAttribute("visibility") else 0)
        if not body:
            return {"map": np.identity(4).ravel().tolist(), "hidden": hidden}
        step = -NUDGE / 10 if body.GetTimeSamples()[-1:] == [code] else NUDGE / 10
        now, then = (np.array(body.GetLocalTransformation(each)).ravel() for each in (code, code + step))
        return {"map": now.tolist(), "rate": ((then - now) / step * self.second).tolist(), "hidden": hidden,
                "absolute": int(body.GetResetXformStack())}

    def span(self, prim: Any, code: float) -> Record:
        """The two times that its shape goes straight between."""
        points = prim.GetAttribute("points")
        start = end = code
        held = False
        if self.skeleton_of(prim) or not points:
            end += NUDGE * self.objects[self.numbers[prim.GetPath()]]["deforms"]
        elif points.GetNumTimeSamples() > 1:
            start, end = points.GetBracketingTimeSamples(code + 1e-4)
            if start == end and abs(code - end) < 1e-4:
                start = points.GetBracketingTimeSamples(end - 1e-4)[0]
            held = start == end
        return {"start": start / self.second, "end": end / self.second, "held": int(held)}

    def skinned(self, prim: Any, skeleton: Any, code: float) -> Any:
        """In the world."""
        query, points = self.skeletons.GetSkinningQuery(prim), UsdGeom.Mesh(prim).GetPointsAttr().Get(code)
        if query.HasBlendShapes() and skeleton.GetAnimQuery():
            animation, shapes = skeleton.GetAnimQuery(), UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
            weights = dict(zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(code)))
            parts = shapes.ComputeSubShapeWeights([weights.get(name, 0.0) for name in query.GetBlendShapeOrder()])
            shapes.ComputeDeformedPoints(*parts, shapes.ComputeBlendShapePointIndices(),
                                         shapes.ComputeSubShapePointOffsets(), points)
        if query.HasJointInfluences() and not query.ComputeSkinnedPoints(skeleton.ComputeSkinningTransforms(code),
                                                                         points, code):
            raise ValueError("OpenUSD cannot skin it")
        frame = skeleton.GetPrim() if query.HasJointInfluences() else prim
        return transformed(points, UsdGeom.Imageable(frame).ComputeLocalToWorldTransform(code))

    def primvars(self, prim: Any, code: float) -> List[Record]:
        found = [(each.GetPrimvarName(), each.GetInterpolation(), each.Get(code),
                  each.IsIndexed() and each.GetIndices(code))
                 for each in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
                 if not each.GetPrimvarName().startswith("skel:")]
        for name in ("velocities", "normals", "ids", "widths"):
            attribute = prim.GetAttribute(name)
            if attribute and attribute.HasAuthoredValue():
                found.append((name, attribute.GetMetadata("interpolation") or "vertex", attribute.Get(code), None))
        records = []
        for name, scope, value, indices in found:
            values = np.array(value)
            if values.dtype.kind in "iuf" and not (name in ("normals", "velocities") and self.skeleton_of(prim)):
                width = values.shape[-1] if values.ndim > 1 else values.size if scope == "constant" else 1
                records.append({"name": name, "scope": SCOPES[scope], "width": width, "values": values,
                                **({"indices": np.array(indices)} if indices else {})})
        return records

    def shape(self, prim: Any, code: float) -> Record:
        if prim.IsA(UsdGeom.PointInstancer):
            return dict(zip(("positions", "sizes", "corners"), instances(prim, code)))
        shape: Record = {"primvars": self.primvars(prim, code)}
        if is_mesh(prim):
            shape.update(zip(("positions", "sizes", "corners"), faces_of(prim, code)))
            skeleton, scheme = self.skeleton_of(prim), prim.GetAttribute("subdivisionScheme")
            if skeleton:
                shape["positions"] = self.skinned(prim, skeleton, code)
            is_subdivided = scheme and scheme.Get() not in ("none", "bilinear")
            is_round = is_subdivided or prim.GetTypeName() in ("Sphere", "Capsule")
            shape.update(smooth=int(bool(skeleton or is_round)),
                         clockwise=int(UsdGeom.Gprim(prim).GetOrientationAttr().Get() == "leftHanded"))
        else:
            shape["positions"] = array_of(prim.GetAttribute("points"), code)
        if prim.IsA(UsdGeom.Curves):
            shape.update(sizes=array_of(prim.GetAttribute("curveVertexCounts"), code),
                         periodic=int(prim.HasAttribute("wrap") and prim.GetAttribute("wrap").Get() == "periodic"))
        return shape

    def lens(self, prim: Any, code: float) -> Record:
        """Its focal length is in tenths of the stage's unit."""
        camera = UsdGeom.Camera(prim).GetCamera(code)
        if camera.projection != camera.Perspective:
            raise ValueError("it is orthographic, and only perspective cameras are read")
        film = (camera.horizontalAperture, camera.verticalAperture, camera.horizontalApertureOffset,
                camera.verticalApertureOffset)
        return {"screen": [size / camera.focalLength for size in film], "focus": camera.focusDistance,
                "aperture": camera.focalLength / 10 / camera.fStop if camera.fStop else 0}

    def answer(self, request: str) -> Record:
        verb, number, bits = request.split()
        code = round(struct.unpack(">d", bytes.fromhex(bits))[0] * self.second, 7)
        reply: Record = getattr(self, verb)(self.prims[int(number)], code)
        return reply


def complaint(fault: Exception) -> Record:
    text = fault.args[0].commentary if isinstance(fault, Tf.ErrorException) else str(fault)
    return {"error": " ".join(text.split())}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its socket does
    try:
        server = Server(sys.argv[1])
        send(server.describe())
    except Exception as fault:
        return send(complaint(fault))
    for request in sys.stdin:
        try:
            send(server.answer(request))
        except Exception as fault:
            send(complaint(fault))


main()
