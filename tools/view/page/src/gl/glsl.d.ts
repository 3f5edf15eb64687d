declare module "*.glsl" {
    const source: string;
    export default source;
}
