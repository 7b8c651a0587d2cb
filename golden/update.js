import { updateGolden } from 'polyptc/testing';
import { cases } from './cases.js';

for (const { request, dir } of cases) updateGolden(request, dir);
