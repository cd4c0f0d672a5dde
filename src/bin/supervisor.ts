import { serve } from '../job/sentinel.ts';
import { superviseOrders } from '../service/supervisor.ts';

void serve('supervisor', superviseOrders);
