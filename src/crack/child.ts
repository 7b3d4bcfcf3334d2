// A parser process: see `Cracker`.
import { serveTasks } from '../processes/serve.js';
import { crack } from './crack.js';

serveTasks(crack);
