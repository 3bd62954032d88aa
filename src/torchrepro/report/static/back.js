// torchrepro's dashboard: go back to the cases with the filters that led here.
"use strict";

for (const link of document.querySelectorAll('a[href="../index.html"]')) link.search = location.search;
