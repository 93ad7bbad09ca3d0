export { parseAssignments } from '../pipelines/file/overrides.ts';
