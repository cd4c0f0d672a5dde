import { serve } from '../job/sentinel.ts';
import { superviseOrder } from '../service/supervisor.ts';

void serve('supervisor', superviseOrder);
