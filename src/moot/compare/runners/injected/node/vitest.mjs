// Vitest passes any other kind of file through Vite, which cannot load one from here.
export { default } from "./vitest.cjs";
