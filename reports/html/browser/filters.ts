// The page is whole without this script, which adds filters, paging and buttons that step through an episode.

const PAGE = 20;

const all = <Found extends HTMLElement = HTMLElement>(
  selector: string,
  within: ParentNode = document,
): Found[] => [...within.querySelectorAll<Found>(selector)];

function button(text: string, onClick: () => void): HTMLButtonElement {
  const made = document.createElement('button');
  made.textContent = text;
  made.addEventListener('click', onClick);
  return made;
}

function addFilters(bar: HTMLElement, list: HTMLElement): void {
  const selects = all<HTMLSelectElement>('select', bar);
  const search = bar.querySelector('input') as HTMLInputElement;
  const problems = all('.problem', list);
  let room = PAGE;
  const more = button('Show more', () => {
    room += 2 * PAGE;
    apply();
  });

  /** An element passes the filters that it has no attribute for. */
  const passes = ({ dataset }: HTMLElement): boolean =>
    selects.every(({ name, value }) => {
      const own = dataset[name];
      return (
        !value || own === undefined || (name === 'kind' ? own.split(' ').includes(value) : own === value)
      );
    });

  function apply(): void {
    const words = search.value.trim().toLowerCase();
    const matching = problems.filter((problem) => {
      const samples = all('.sample', problem);
      for (const sample of samples) sample.hidden = !passes(sample);
      const hasSamples = samples.length === 0 || samples.some(({ hidden }) => !hidden);
      return passes(problem) && hasSamples && (!words || problem.textContent.toLowerCase().includes(words));
    });
    const shown = new Set(matching.filter((problem, index) => index < room || problem.hasAttribute('open')));
    for (const problem of problems) problem.hidden = !shown.has(problem);
    more.hidden = matching.length <= room;
    (document.querySelector('output') as HTMLOutputElement).value =
      `${matching.length} of ${problems.length} match`;
  }

  function restart(): void {
    room = PAGE;
    apply();
  }

  bar.addEventListener('input', restart);
  for (const link of all('a[data-kind]')) {
    link.addEventListener('click', () => {
      search.value = '';
      for (const select of selects) {
        const wanted = link.dataset[select.name];
        select.value = [...select.options].find(({ value }) => value === wanted)?.value ?? '';
      }
      restart();
    });
  }
  list.after(more);
  bar.hidden = false;
  apply();
}

function addStepper(episode: HTMLElement): void {
  const steps = all<HTMLDetailsElement>('.step', episode);
  const list = episode.querySelector('.steps') as HTMLElement;
  function move(by: number): void {
    const open = steps.findLastIndex((step) => step.open);
    const next = steps[Math.min(steps.length - 1, Math.max(0, open + by))];
    for (const step of steps) step.open = step === next;
    list.scrollTop = next?.offsetTop ?? 0;
  }
  episode.querySelector('.stepper')?.append(
    button('Previous', () => move(-1)),
    button('Next', () => move(1)),
  );
}

const [[bar], [list]] = [all('.filters'), all('.problems')];
if (bar && list) addFilters(bar, list);
for (const episode of all('.episode')) addStepper(episode);
