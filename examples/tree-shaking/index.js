import {log} from './log';
import {shout} from './words';

log(shout('hello'));
