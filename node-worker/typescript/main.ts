// The process that runs TypeScript programs. The build bundles it into one file.
import { serve } from './session.js';

serve();
