// A task has a question, `ask`, in which ROOT stands for the world's folder, and a `check` of the answer or the world.
// No task changes what another one reads, so a run needs one world.
import database from './database.js';
import files from './files.js';
import git from './git.js';
import memory from './memory.js';
import mixed from './mixed.js';
import workbooks from './workbooks.js';

export const tasks = { ...files, ...database, ...git, ...workbooks, ...memory, ...mixed };
