/* Records the names behind ids: classes, images, assemblies, domains, contexts and threads. */
#ifndef AGENT_METADATA_H
#define AGENT_METADATA_H

void metadata_install(void);

/* Call once the runtime is up. Names the classes that were loaded during start-up. */
void metadata_start(void);

#endif
