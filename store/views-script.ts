import { writeAtomically } from '../schemas/atomic-file.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { macrosFor } from './macros.ts';
import { quotePath } from './sql.ts';
import type { Store } from './store.ts';
import { Views } from './views.ts';

/** SQL that makes the views and macros of some runs in any DuckDB. The store's place stands once, at the top. */
export async function viewsScript(store: Store, runs: readonly Manifest[]): Promise<string> {
  const root = quotePath(store.root);
  const views = new Views(store, runs);
  const statements = [
    `create or replace macro rollmill_store() as coalesce(getvariable('rollmill_store'), ${root})`,
    ...(await macrosFor()),
    ...views
      .statements(views.names)
      .map((sql) => sql.replaceAll(`${root.slice(0, -1)}/`, "rollmill_store() || '/")),
  ];
  return `-- rollmill's views. For a store that has moved, first run: set variable rollmill_store = '/its/folder';
${statements.join(';\n')};
`;
}

export async function saveViews(store: Store, run: Manifest): Promise<void> {
  writeAtomically(store.path('views.sql'), await viewsScript(store, [run]));
}
