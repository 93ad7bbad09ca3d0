export { type Collected, type GcOptions, gc } from '../pipelines/care/gc.ts';
export { type Damage, type Verified, verify } from '../pipelines/care/verify.ts';
