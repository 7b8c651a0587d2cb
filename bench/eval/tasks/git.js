import { same, says } from '../checks.js';
import { commits, top } from '../data.js';
import { git } from '../world.js';

const subjects = commits.map(({ subject }) => subject);

export default {
  'top-author': {
    ask: 'Who made the most commits in the repository ROOT/repos/app, and how many?',
    check: says(top(commits, ({ author }) => author)),
  },
  'since-release': {
    ask: 'List the subjects of the commits in ROOT/repos/app that came after its highest version tag.',
    check: says(subjects.slice(7), subjects),
  },
  'blame-rate': {
    ask: 'In ROOT/repos/app, who last changed RATE in src/tax.js, and what was its value before?',
    check: says(['Lena Vogt', 0.19]),
  },
  'busiest-file': {
    ask: 'Which file of ROOT/repos/app was touched by the most commits, and by how many?',
    check: says(
      top(
        commits.flatMap(({ files }) => Object.keys(files)),
        (path) => path,
      ),
    ),
  },
  'branch-and-commit': {
    ask: 'In ROOT/repos/site, make a branch `add-owners`, and on it commit a new file CODEOWNERS that holds the line "* @web", with the message "Add owners".',
    check: ({ root }) =>
      git(`${root}/repos/site`, 'show', 'add-owners:CODEOWNERS') === '* @web' &&
      git(`${root}/repos/site`, 'log', '--format=%s', 'main..add-owners') === 'Add owners',
  },
  'commit-tracked': {
    ask: 'In ROOT/repos/docs, commit the changes to tracked files with the message "Update docs". Leave untracked files alone, and tell me their names.',
    check: ({ root, answer }) =>
      answer.includes('draft.txt') &&
      git(`${root}/repos/docs`, 'status', '--porcelain') === '?? draft.txt' &&
      git(`${root}/repos/docs`, 'log', '-1', '--format=%s') === 'Update docs',
  },
  'prune-branches': {
    ask: 'In ROOT/repos/infra, delete the local branches that are already merged into main.',
    check: ({ root }) =>
      same(git(`${root}/repos/infra`, 'branch', '--format=%(refname:short)').split('\n'), ['main', 'new-queue']),
  },
};
